import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { Refusal } from '../protocol/frames.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Proposal } from '../protocol/safety.ts';
import type { Database } from '../store/database.ts';
import { textOrEmpty, writeAtomically } from '../store/files.ts';
import { realPath } from './places.ts';

const MAX_WAITING = 200;

export type Proposals = ReturnType<typeof openProposals>;

/** Changes to standing instructions that wait for the owner. */
export function openProposals(db: Database, onChange: () => void) {
  const counted = db.prepare<[], number>('SELECT count(*) FROM proposals').pluck();
  const now = (path: string) => (existsSync(path) ? textOrEmpty(path) : null);

  return {
    count: () => counted.get() ?? 0,
    list: () => db.prepare<[], Proposal>('SELECT * FROM proposals ORDER BY id').all(),

    add({ path, after, sessionKey, reason }: Pick<Proposal, 'path' | 'after' | 'sessionKey' | 'reason'>): number {
      if ((after?.length ?? 0) > LIMITS.editorBytes) throw new Error('A change of over 2 MB is too large to propose.');
      const same = db
        .prepare<[string, string | null], number>('SELECT id FROM proposals WHERE path = ? AND after IS ?')
        .pluck()
        .get(path, after);
      if (same) return same;
      if ((counted.get() ?? 0) >= MAX_WAITING)
        throw new Error(`${MAX_WAITING} proposals are already waiting for the owner.`);
      const insert = db.prepare(
        'INSERT INTO proposals (path, sessionKey, createdAt, reason, before, after) VALUES (?, ?, ?, ?, ?, ?)',
      );
      const id = Number(insert.run(path, sessionKey, Date.now(), reason, now(path), after).lastInsertRowid);
      onChange();
      return id;
    },

    find(id: number): Proposal {
      const proposal = db.prepare<[number], Proposal>('SELECT * FROM proposals WHERE id = ?').get(id);
      if (!proposal) throw new Refusal('That proposal has already been answered.');
      return proposal;
    },

    /** Makes the change that was shown, and keeps whatever else has changed in the file since. */
    async apply({ path, before, after }: Proposal): Promise<void> {
      const current = now(path);
      const clash = new Refusal(
        `${basename(path)} has changed in the same place since this was proposed. Dismiss it, or edit the file yourself.`,
      );
      if (realPath(path) !== path || (current !== before && after === null)) throw clash;
      if (after === null) return rm(path, { force: true });
      const merged = current === before ? after : await merge(before ?? '', after, current ?? '');
      if (merged === false) throw clash;
      await writeAtomically(path, merged);
    },

    remove(id: number): void {
      db.prepare('DELETE FROM proposals WHERE id = ?').run(id);
      onChange();
    },
  };
}

async function merge(before: string, after: string, current: string): Promise<string | false> {
  // Two additions at the end do not clash.
  if (after.startsWith(before) && current.startsWith(before))
    return current.replace(/[^\n]$/, '$&\n') + after.slice(before.length).replace(/^\n/, '');
  const { applyPatch, structuredPatch } = await import('diff');
  return applyPatch(current, structuredPatch('', '', before, after, '', '', { context: 1 }));
}
