import type { FileVersion, TurnChanges } from '../protocol/safety.ts';
import { type JournalDatabase, parseEntry } from './database.ts';
import { type Change, createPacer, type Entry, gitFolderOf, same } from './entry.ts';

export interface Recorded extends Change {
  /** Someone else may have had a hand in it, so undoing it asks first. */
  shared: boolean;
}

interface Row {
  path: string;
  old: string | null;
  new: string | null;
  shared: number;
}

const PAGE_ROWS = 1000;

const fromRow = (row: Row): Recorded => ({
  path: row.path,
  before: parseEntry(row.old),
  after: parseEntry(row.new),
  shared: row.shared === 1,
});

export type Ledger = ReturnType<typeof createLedger>;

/** Each turn's net change to each path, and each file's versions. */
export function createLedger(db: JournalDatabase) {
  const stateOf = (turnId: string) =>
    db.get<Pick<TurnChanges, 'state'>>('SELECT state FROM turns WHERE id = ?', turnId)?.state;

  function changeAt(turnId: string, path: string): Recorded | undefined {
    const row = db.get<Row>('SELECT * FROM changes WHERE turnId = ? AND path = ?', turnId, path);
    return row && fromRow(row);
  }

  const newestOf = (path: string) =>
    db.get<{ hash: string }>('SELECT hash FROM versions WHERE path = ? ORDER BY id DESC LIMIT 1', path)?.hash;

  return {
    stateOf,
    changeAt,

    record(turnId: string, { path, before, after, shared }: Recorded): void {
      const state = stateOf(turnId);
      if (state === 'expired') return;
      // A turn that goes on after it was undone starts afresh.
      if (state === 'undone') db.run('DELETE FROM changes WHERE turnId = ?', turnId);
      db.run("REPLACE INTO turns VALUES (?, ?, 'done')", turnId, Date.now());
      const earlier = changeAt(turnId, path);
      const first = earlier ? earlier.before : before;
      const isShared = shared || (earlier !== undefined && (earlier.shared || !same(earlier.after, before)));
      const sides = [first && JSON.stringify(first), after && JSON.stringify(after), first?.hash, after?.hash];
      if (same(first, after)) db.run('DELETE FROM changes WHERE turnId = ? AND path = ?', turnId, path);
      else db.run('REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)', turnId, path, ...sides, Number(isShared));
    },

    /** Sorted, so a folder comes before what is in it. */
    async changesOf(turnId: string): Promise<Recorded[]> {
      const pace = createPacer();
      const all: Recorded[] = [];
      for (;;) {
        const sql = `SELECT * FROM changes WHERE turnId = ? AND path > ? ORDER BY path LIMIT ${PAGE_ROWS}`;
        const page = db.all<Row>(sql, turnId, all.at(-1)?.path ?? '');
        all.push(...page.map(fromRow));
        if (page.length < PAGE_ROWS) return all;
        await pace();
      }
    },

    hasChanges: (turnId: string) =>
      stateOf(turnId) === 'expired' ||
      db.get(
        "SELECT 1 FROM changes WHERE turnId = ? AND (old ->> 'type' != 'skipped' OR new ->> 'type' != 'skipped')",
        turnId,
      ) !== undefined,
    markUndone: (turnId: string) => db.run("UPDATE turns SET state = 'undone' WHERE id = ?", turnId),
    markUncovered: (turnId: string, path: string) =>
      db.run('INSERT OR IGNORE INTO uncovered VALUES (?, ?, ?)', turnId, path, Date.now()),
    uncoveredSince: (turnId: string) =>
      db.get<{ at: number }>('SELECT at FROM uncovered WHERE turnId = ? ORDER BY at', turnId)?.at,
    uncoveredOf: (turnId: string) => db.tuples<[string]>('SELECT path FROM uncovered WHERE turnId = ?', turnId).flat(),

    addVersion(path: string, entry: Entry | undefined, by: FileVersion['by']): void {
      if (!entry?.hash || gitFolderOf(path) || newestOf(path) === entry.hash) return;
      db.run('INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?)', path, entry.hash, entry.size, Date.now(), by);
    },
    hasHistory: (path: string) => newestOf(path) !== undefined,
    history: (path: string) =>
      db.all<FileVersion>(
        `SELECT CAST(id AS TEXT) AS id, at, author AS "by", bytes FROM versions WHERE path = ? ORDER BY versions.id DESC`,
        path,
      ),
    hashOfVersion: (path: string, id: string) =>
      db.get<{ hash: string }>('SELECT hash FROM versions WHERE path = ? AND id = ?', path, id)?.hash,
  };
}
