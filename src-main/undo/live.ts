import { basename, dirname, sep } from 'node:path';
import { isInside } from '../store/files.ts';
import { type JournalDatabase, parseEntry } from './database.ts';
import { createPacer, type Entry } from './entry.ts';

export type Live = ReturnType<typeof createLive>;

/** Quicker than `join`, which normalises. */
export const childOf = (folder: string, name: string) => (folder.endsWith(sep) ? folder : folder + sep) + name;

/** What was last seen at each path. All turns share it, so a folder inside another is kept once. */
export function createLive(db: JournalDatabase) {
  const keyOf = (path: string) => [dirname(path), basename(path)];
  const rowAt = (path: string) =>
    db.get<{ stamp: string; entry: string }>(
      'SELECT stamp, entry FROM live WHERE parent = ? AND name = ?',
      ...keyOf(path),
    );
  const stampsIn = (folder: string) =>
    new Map(db.tuples<[string, string]>('SELECT name, stamp FROM live WHERE parent = ?', folder));
  const remove = (path: string) => db.run('DELETE FROM live WHERE parent = ? AND name = ?', ...keyOf(path));

  /** Everything known in a folder, at any depth. */
  function* below(folder: string): Generator<string> {
    for (const name of stampsIn(folder).keys()) {
      yield childOf(folder, name);
      yield* below(childOf(folder, name));
    }
  }

  return {
    stampsIn,
    below,
    skipped: () =>
      db
        .tuples<[string, string]>("SELECT parent, name FROM live WHERE entry ->> 'type' = 'skipped'")
        .map(([parent, name]) => childOf(parent, name)),
    stampAt: (path: string) => rowAt(path)?.stamp,
    entryAt: (path: string) => parseEntry(rowAt(path)?.entry),

    set(path: string, entry: Entry | undefined, stamp: string): void {
      if (!entry) remove(path);
      else db.run('REPLACE INTO live VALUES (?, ?, ?, ?, ?)', ...keyOf(path), stamp, entry.hash, JSON.stringify(entry));
    },

    isRoot: (path: string) => db.get('SELECT 1 FROM roots WHERE path = ?', path) !== undefined,
    setRoot: (path: string, bytes: number) => db.run('REPLACE INTO roots VALUES (?, ?, ?)', path, Date.now(), bytes),
    dropRoot: (path: string) => db.run('DELETE FROM roots WHERE path = ?', path),

    /** Forgets what is at and under these paths, but for what a root needs. */
    async release(paths: string[]): Promise<void> {
      const pace = createPacer();
      const roots = db.tuples<[string]>('SELECT path FROM roots');
      const isNeeded = (path: string) => roots.some(([root]) => isInside(root, path));
      for (const path of paths) {
        await pace();
        if (isNeeded(path)) continue;
        remove(path);
        for (const each of below(path)) {
          if (!isNeeded(each)) remove(each);
          await pace();
        }
      }
    },
  };
}
