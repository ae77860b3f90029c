import type { Copies } from './copies.ts';
import { databaseFile, type JournalDatabase } from './database.ts';
import { statOf } from './entry.ts';
import type { Live } from './live.ts';

const IDLE_ROOTS = 'FROM roots WHERE path NOT IN (SELECT root FROM running)';

/** Forgets the oldest turns, versions and snapshots until the journal fits. A running command's snapshot stays. */
export async function trim(
  { db, copies, live }: { db: JournalDatabase; copies: Copies; live: Live },
  folder: string,
  maxBytes: number,
): Promise<void> {
  const used = () =>
    db.get<{ bytes: number }>(
      `SELECT (SELECT total(bytes) FROM copies) + page_count * page_size AS bytes
       FROM pragma_page_count, pragma_page_size`,
    )?.bytes ?? 0;
  if (used() + (statOf(`${databaseFile(folder)}-wal`)?.size ?? 0) <= maxBytes) return;

  await copies.sweep();
  // Some room is made, so that this does not run again at the next write.
  while (used() > maxBytes * 0.9) {
    const times = db.tuples<[number]>(
      `SELECT at FROM turns WHERE state != 'expired' UNION SELECT at FROM versions UNION SELECT at ${IDLE_ROOTS}
       ORDER BY at`,
    );
    const [cutoff] = times[Math.floor(times.length / 20)] ?? [];
    if (cutoff === undefined) break;
    const roots = db.tuples<[string]>(`SELECT path ${IDLE_ROOTS} AND at <= ?`, cutoff).flat();
    db.atomically(() => {
      db.run("DELETE FROM changes WHERE turnId IN (SELECT id FROM turns WHERE at <= ? AND state != 'expired')", cutoff);
      db.run("UPDATE turns SET state = 'expired' WHERE at <= ? AND state != 'expired'", cutoff);
      db.run(
        "DELETE FROM uncovered WHERE at <= ? AND turnId NOT IN (SELECT id FROM turns WHERE state = 'done')",
        cutoff,
      );
      db.run('DELETE FROM versions WHERE at <= ?', cutoff);
      for (const root of roots) live.dropRoot(root);
    });
    await live.release(roots);
    await copies.sweep();
  }
  db.get('PRAGMA wal_checkpoint(TRUNCATE)');
}
