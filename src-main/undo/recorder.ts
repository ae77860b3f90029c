import { join } from 'node:path';
import { isInside } from '../store/files.ts';
import { createCopies } from './copies.ts';
import { openDatabase } from './database.ts';
import { ancestors, type Change, same } from './entry.ts';
import { createLedger } from './ledger.ts';
import { createLive } from './live.ts';
import { capture, type Limits, lagOf, limitsFor, type Sighting, type Survey, survey } from './scan.ts';
import { isSkipped } from './skipped.ts';
import { trim } from './trim.ts';

export interface JournalOptions {
  /** The journal's own folder. */
  folder: string;
  maxBytes(): number;
  /** Asked about every new or changed path, so it should be quick. */
  isHidden(path: string): boolean;
}

/** What is known of a turn that runs commands. */
export interface Watch {
  /** The folders that it has a snapshot of. */
  roots: Set<string>;
  /** Changes that were charged to it, and that it has not been told of. */
  unreported: Change[];
  /** When its last command ended, and when the next one began. */
  pause?: { from: number; to?: number };
}

const BATCH = 100;

export type Recorder = ReturnType<typeof openRecorder>;

/** Brings the snapshot up to date, and charges each difference to whoever made it. One call at a time. */
export function openRecorder({ folder, maxBytes, isHidden }: JournalOptions) {
  const db = openDatabase(folder);
  const parts = { db, copies: createCopies(db, join(folder, 'copies')), live: createLive(db) };
  const { live, copies } = parts;
  const ledger = createLedger(db);
  const watches = new Map<string, Watch>();
  const limits = () => limitsFor(maxBytes());

  const inspect = (paths: string[], giveUp = false, within: Limits = limits()) =>
    survey(paths, live, { isHidden, limits: within, giveUp });

  /** Calls `onChange` in the transaction that stores the sighting, so a crash loses no difference. */
  async function absorb(found: Survey, onChange: (change: Change) => void): Promise<void> {
    const store = (batch: Sighting[]) =>
      db.atomically(() => {
        for (const { path, entry, stamp } of batch) {
          const before = live.entryAt(path);
          live.set(path, entry, stamp);
          if (!same(before, entry)) onChange({ path, before, after: entry });
        }
      });
    const batch: Sighting[] = [];
    for await (const sighting of capture(found, copies, limits())) {
      if (batch.push(sighting) === BATCH) store(batch.splice(0));
    }
    store(batch);
  }

  function addVersions({ path, before, after }: Change, by: 'assistant' | 'owner'): void {
    ledger.addVersion(path, before, 'owner');
    ledger.addVersion(path, after, by);
  }

  /** Whether a scan of `root` gets as far as `path`. */
  const reaches = (root: string, path: string) =>
    isInside(root, path) &&
    ![...ancestors(path)].some((above) => above.length > root.length && (isSkipped(above) || isHidden(above)));

  /** Whether a command of the turn is sure to have been running when the change was made. */
  function wasRunning(watch: Watch | undefined, { after }: Change): boolean {
    if (!watch?.pause || !after) return watch !== undefined;
    return after.ctime <= watch.pause.from || after.ctime >= (watch.pause.to ?? Infinity) - lagOf(after.ctime);
  }

  /** For differences that no tool owns up to: they are the running commands', or else the owner's. */
  function absorbUnclaimed(found: Survey): Promise<void> {
    const running = db.all<{ turnId: string; root: string }>('SELECT * FROM running');
    return absorb(found, (change) => {
      const turns = new Set(running.filter(({ root }) => reaches(root, change.path)).map(({ turnId }) => turnId));
      let byCommand = false;
      for (const turnId of turns) {
        const watch = watches.get(turnId);
        const isSure = wasRunning(watch, change);
        byCommand ||= isSure;
        watch?.unreported.push(change);
        ledger.record(turnId, { ...change, shared: turns.size > 1 || !isSure });
      }
      if (turns.size > 0 || ledger.hasHistory(change.path)) addVersions(change, byCommand ? 'assistant' : 'owner');
    });
  }

  return {
    ...parts,
    ledger,
    watches,
    limits,
    inspect,
    reaches,
    absorbUnclaimed,

    /** Takes what differs at these paths as the work of a turn's file tool, or without a turn as the owner's. */
    async absorbClaimed(paths: string[], turnId?: string): Promise<void> {
      await absorb(await inspect(paths), (change) => {
        if (turnId) ledger.record(turnId, { ...change, shared: false });
        addVersions(change, turnId ? 'assistant' : 'owner');
      });
    },

    /** Ends a piece of work on these paths. */
    async tidy(paths: string[] = []): Promise<void> {
      await live.release(paths);
      await trim(parts, folder, maxBytes());
    },
  };
}
