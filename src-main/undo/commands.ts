import { isInside } from '../store/files.ts';
import type { FileChange } from './contract.ts';
import { type Change, type Entry, kindOf, outermost } from './entry.ts';
import type { Recorder, Watch } from './recorder.ts';
import { isSkipped } from './skipped.ts';

/** How long a folder that was too large is not counted again. */
const RECOUNT_MS = 30 * 60_000;
/** How long a look at a folder that fitted still vouches for it. */
const FRESH_MS = 60_000;
const MAX_WATCHES = 200;

const isFile = (entry: Entry | undefined) => entry !== undefined && entry.type !== 'folder' && entry.type !== 'skipped';

/** Snapshots around commands. One call at a time. */
export function watchCommands(recorder: Recorder) {
  const { db, live, ledger, copies, watches } = recorder;
  const tooLarge = new Map<string, { at: number; room: number }>();
  const runningIn = (turnId: string) => db.tuples<[string]>('SELECT root FROM running WHERE turnId = ?', turnId).flat();
  const start = (turnId: string, root: string) => db.run('REPLACE INTO running VALUES (?, ?)', turnId, root);

  function watchOf(turnId: string): Watch {
    const watch = watches.get(turnId) ?? { roots: new Set(), unreported: [] };
    // Nothing says that a turn has ended, so the least recently used is dropped.
    watches.delete(turnId);
    watches.set(turnId, watch);
    const [oldest] = watches.keys();
    if (oldest !== undefined && watches.size > MAX_WATCHES) watches.delete(oldest);
    return watch;
  }

  /** The snapshots in use cannot be dropped, so together they must leave space for changes. */
  function roomFor(root: string): number {
    const inUse = db.tuples<[string, number]>('SELECT path, bytes FROM roots WHERE path IN (SELECT root FROM running)');
    const sizes = new Map(inUse.filter(([path]) => !isInside(root, path)));
    const others = outermost([...sizes.keys()]).filter((path) => !isInside(path, root));
    const { total } = recorder.limits();
    return Math.min(total, total * 1.5 - others.reduce((sum, path) => sum + (sizes.get(path) ?? 0), 0));
  }

  function wasTooLarge(root: string): boolean {
    const last = tooLarge.get(root);
    return last !== undefined && roomFor(root) <= last.room && Date.now() - last.at < RECOUNT_MS;
  }

  async function takeSnapshot(root: string): Promise<boolean> {
    if (isSkipped(root) || wasTooLarge(root)) return false;
    const room = roomFor(root);
    const found = await recorder.inspect([root], true, { ...recorder.limits(), total: room });
    if (found.partial || found.bytes > room) {
      tooLarge.set(root, { at: Date.now(), room });
      return false;
    }
    tooLarge.delete(root);
    await recorder.absorbUnclaimed(found);
    live.setRoot(root, found.bytes);
    return true;
  }

  async function finish(turnId: string, roots: string[]): Promise<void> {
    try {
      for (const root of withoutCovered(roots)) {
        const found = await recorder.inspect([root]);
        await recorder.absorbUnclaimed(found);
        live.setRoot(root, Math.min(found.bytes, recorder.limits().total));
        if (found.partial) {
          tooLarge.set(root, { at: Date.now(), room: roomFor(root) });
          ledger.markUncovered(turnId, root);
          watches.get(turnId)?.roots.delete(root);
        }
      }
      await recorder.tidy();
    } finally {
      for (const root of roots) db.run('DELETE FROM running WHERE turnId = ? AND root = ?', turnId, root);
    }
  }

  const withoutCovered = (roots: string[]) =>
    roots.filter((root) => !roots.some((other) => other !== root && recorder.reaches(other, root)));

  function netChanges(changes: Change[]): FileChange[] {
    const net = new Map<string, Change>();
    for (const change of changes) net.set(change.path, { ...(net.get(change.path) ?? change), after: change.after });
    return [...net.values()]
      .filter(({ before, after }) => isFile(before) || isFile(after))
      .map(({ path, before, after }) => ({
        path,
        kind: kindOf(isFile(before), isFile(after)),
        before: () => copies.read(before?.hash),
      }));
  }

  return {
    /** Whether the folder is covered, if the snapshots say so without a new count. */
    covers(root: string): boolean | undefined {
      if (wasTooLarge(root)) return false;
      const sql = 'SELECT 1 FROM roots WHERE path = ? AND (at > ? OR path IN (SELECT root FROM running))';
      return db.get(sql, root, Date.now() - FRESH_MS) ? true : undefined;
    },

    isRunning: (turnId: string) => runningIn(turnId).length > 0,

    async before(turnId: string, folders: string[]): Promise<void> {
      const watch = watchOf(turnId);
      if (watch.pause) watch.pause.to ??= Date.now();
      for (const root of folders) {
        if ((watch.roots.has(root) && live.isRoot(root)) || (await takeSnapshot(root))) {
          watch.roots.add(root);
          start(turnId, root);
        } else ledger.markUncovered(turnId, root);
      }
      await recorder.tidy();
    },

    async after(turnId: string, folders: string[]): Promise<FileChange[]> {
      const watch = watchOf(turnId);
      // A command left in the background is looked in on without a new `before`.
      const roots = folders.filter((root) => watch.roots.has(root) && live.isRoot(root));
      for (const root of roots) start(turnId, root);
      await finish(turnId, runningIn(turnId));
      watch.pause = { from: Date.now() };
      return netChanges(watch.unreported.splice(0));
    },

    /** Records what the commands that a crash or a quit cut short had done. */
    async recover(): Promise<void> {
      for (const [turnId] of db.tuples<[string]>('SELECT DISTINCT turnId FROM running'))
        await finish(turnId, runningIn(turnId));
    },
  };
}
