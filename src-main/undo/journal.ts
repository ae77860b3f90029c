import { existsSync } from 'node:fs';
import { Refusal } from '../protocol/frames.ts';
import { createQueue, decodeText } from '../store/files.ts';
import { watchCommands } from './commands.ts';
import type { Journal } from './contract.ts';
import { databaseFile } from './database.ts';
import { ancestors, createPacer, outermost, statOf } from './entry.ts';
import { type JournalOptions, openRecorder, type Recorder } from './recorder.ts';
import { diffOf, listChanges } from './report.ts';
import { obstacleTo, planUndo, restore } from './restore.ts';
import { limitsFor, survey } from './scan.ts';
import { isSkipped } from './skipped.ts';

const NOTHING_KNOWN = { stampAt: () => undefined, stampsIn: () => new Map<string, string>(), *below() {} };

/** The path, or the first of the folders above it that writing it would make. */
const withNewFolders = (path: string) => [...ancestors(path)].findLast((folder) => !statOf(folder)) ?? path;

export function openJournal(options: JournalOptions): Journal {
  // One at a time, so that no scan sees half of a file tool's work and takes it for a command's.
  const inOrder = createQueue();
  let opened: (Recorder & { commands: ReturnType<typeof watchCommands> }) | undefined;
  let isRecovered = false;
  let isClosed = false;

  function open() {
    if (isClosed) throw new Refusal('Limpet is quitting.', 'UNAVAILABLE');
    if (!opened) {
      const recorder = openRecorder(options);
      opened = { ...recorder, commands: watchCommands(recorder) };
    }
    return opened;
  }

  const use = <T>(work: (parts: ReturnType<typeof open>) => Promise<T>) =>
    inOrder(async () => {
      if (!isRecovered) await open().commands.recover();
      isRecovered = true;
      return work(open());
    });

  return {
    track: (turnId, paths, action, { moves } = { moves: false }) =>
      use(async (recorder) => {
        const scope = outermost(paths.map(withNewFolders));
        const found = await recorder.inspect(scope, !moves);
        const tooLarge = () =>
          new Refusal(`Nothing was changed: undo cannot keep a copy of ${paths.join(' and ')}, which is too large.`);
        if (!moves && (found.partial || found.bytes > recorder.limits().total)) throw tooLarge();
        if (found.partial) {
          for (const path of paths) recorder.ledger.markUncovered(turnId, path);
          return action();
        }
        try {
          await recorder.absorbUnclaimed(found);
          for (const { path, info } of moves ? [] : found.suspects) {
            if (!info?.isFile() || recorder.live.entryAt(path)?.hash) continue;
            if (info.size > recorder.limits().file) throw tooLarge();
            throw new Refusal(`Nothing was changed: ${path} could not be copied for undo. Is the disk full?`);
          }
          return await action().finally(() => recorder.absorbClaimed(scope, turnId));
        } finally {
          await recorder.tidy(scope);
        }
      }),

    beforeCommand: (turnId, folders) => use(({ commands }) => commands.before(turnId, folders)),
    afterCommand: (turnId, folders) => use(({ commands }) => commands.after(turnId, folders)),

    dependencyFolders: () => opened?.live.skipped() ?? [],

    async canCover(folder) {
      const known = isSkipped(folder) ? false : opened?.commands.covers(folder);
      if (known !== undefined) return known;
      const limits = limitsFor(options.maxBytes());
      const found = await survey([folder], NOTHING_KNOWN, { isHidden: options.isHidden, limits, giveUp: true });
      return !found.partial && found.bytes <= limits.total;
    },

    hasChanges(turnId) {
      if (isClosed || !(opened || existsSync(databaseFile(options.folder)))) return false;
      // What a command that was cut short did is not yet known.
      return open().ledger.hasChanges(turnId) || (!isRecovered && open().commands.isRunning(turnId));
    },

    changes: (turnId) =>
      use(async ({ ledger }) => ({
        ...(await listChanges(await ledger.changesOf(turnId))),
        uncovered: ledger.uncoveredOf(turnId),
        state: ledger.stateOf(turnId) ?? 'done',
      })),

    diff: (turnId, path) => use(({ ledger, copies }) => diffOf(ledger.changeAt(turnId, path), copies)),

    undo: (turnId, later) =>
      use(async (recorder) => {
        const { ledger } = recorder;
        const state = ledger.stateOf(turnId);
        if (state === 'expired') throw new Refusal('These changes are too old to undo: their copies are gone.');
        if (state !== 'done') return { conflicts: [] };
        const changes = (await ledger.changesOf(turnId)).filter(({ path }) => !options.isHidden(path));
        const pace = createPacer();
        const tops: string[] = [];
        for (const path of outermost(changes.map((change) => change.path))) {
          tops.push(obstacleTo(path) ?? withNewFolders(path));
          await pace();
        }
        const scope = outermost(tops);
        try {
          await recorder.absorbUnclaimed(await recorder.inspect(scope));
          const { conflicts, steps, clear, moves } = await planUndo(
            changes,
            recorder.live,
            ledger.uncoveredSince(turnId),
          );
          if (conflicts.length > 0 && !later) return { conflicts };
          const chosen = later === 'keep' ? clear : steps;
          await restore(chosen, moves, recorder.copies).finally(() => recorder.absorbClaimed(scope));
          ledger.markUndone(turnId);
          return { conflicts: [] };
        } finally {
          await recorder.tidy(scope);
        }
      }),

    keepVersion: (path) =>
      use(async (recorder) => {
        await recorder.absorbClaimed([path]);
        recorder.ledger.addVersion(path, recorder.live.entryAt(path), 'owner');
        await recorder.tidy([path]);
      }),

    history: (path) => use(async ({ ledger }) => ledger.history(path)),

    version: (path, id) =>
      use(async ({ ledger, copies }) => {
        const bytes = await copies.read(ledger.hashOfVersion(path, id));
        if (!bytes) throw new Refusal('That version is no longer kept.');
        return decodeText(bytes, path);
      }),

    close: () =>
      inOrder(async () => {
        isClosed = true;
        opened?.db.close();
        opened = undefined;
      }),
  };
}
