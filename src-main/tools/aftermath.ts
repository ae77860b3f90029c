import { existsSync, lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { block, disarmGit } from '../policy/git-guard.ts';
import type { Places } from '../policy/places.ts';
import type { Caller } from '../policy/policy.ts';
import type { StandingGuard } from '../policy/standing-guard.ts';
import type { Problem } from '../protocol/shapes.ts';
import type { Journal } from '../undo/contract.ts';
import type { Exposure } from './exposure.ts';
import type { Stillness } from './stillness.ts';

export interface AftermathOptions {
  journal: Journal;
  guard: StandingGuard;
  stillness: Stillness;
  exposure: Exposure;
  places: Places;
  report(source: string, problems: Problem[]): void;
}

interface Running {
  caller: Caller;
  /** The workspace first. */
  writable: string[];
  confined: boolean;
  /** Where any outside text that it handles came from. */
  source(): string | undefined;
}

export type Aftermath = ReturnType<typeof createAftermath>;

/** Looks at what commands have done to files: records it for undo, marks outside text, and disarms what would run later. */
export function createAftermath({ journal, guard, stillness, exposure, places, report }: AftermathOptions) {
  const running = new Set<Running>();

  /** Call it in stillness, just before the command starts. */
  return async function begin(command: Running) {
    const { caller, writable, confined } = command;
    await journal.beforeCommand(caller.turnId, writable);
    // Any other folder that is too large says so when it is granted.
    const [workspace = ''] = writable;
    const message =
      'The workspace is too large to keep, so what commands change there cannot be undone. Move big folders out, or raise the space for undo.';
    report('undo', (await journal.canCover(workspace)) ? [] : [{ key: 'undo.maxMegabytes', message }]);
    // No mount can cover a start-up folder that does not exist yet.
    const absent = confined
      ? writable
          .flatMap(places.runLaterIn)
          .filter((path) => !existsSync(path))
          .map(missingParts)
      : [];
    const notes: string[] = [];
    running.add(command);
    if (confined) guard.commandStarts();

    async function look(putBack: string[]): Promise<void> {
      const planted = absent
        .flatMap((parts) => parts.find((path, index) => isThere(path, index === parts.length - 1)) ?? [])
        .map(block);
      const changes = await journal.afterCommand(caller.turnId, writable);
      const disarmed = guard.isBusy() ? await disarmGit(changes) : [];
      await exposure.commandWrote(changes, writable, command.source(), caller);
      // So that the disarming does not count as a later edit when the turn is undone.
      if (disarmed.length > 0) await journal.afterCommand(caller.turnId, writable);
      for (const other of running) await journal.beforeCommand(other.caller.turnId, other.writable);

      if (putBack.length > 0)
        notes.push(
          `Standing instructions cannot be changed from the sandbox, so these were put back: ${putBack.join(', ')}. Use write or edit.`,
        );
      const armed = [...planted, ...disarmed].join(', ');
      if (armed)
        notes.push(
          `These would run later outside the sandbox, so they were switched off: ${armed}. Use write or edit, which asks the owner.`,
        );
    }

    function forget(): void {
      if (running.delete(command) && confined) guard.commandEnds();
    }

    return {
      takeNotes: () => notes.splice(0),
      /** For a command that never started. */
      forget,
      lookIn: () => stillness(async (putBack) => (running.has(command) ? look(putBack) : undefined), caller.sessionKey),
      end: () =>
        stillness(async (putBack) => {
          running.delete(command);
          try {
            await look(putBack);
          } finally {
            if (confined) guard.commandEnds();
          }
        }, caller.sessionKey),
    };
  };
}

const missingParts = (path: string): string[] => (existsSync(path) ? [] : [...missingParts(dirname(path)), path]);

/** A folder on the way counts only as a link, which could lead anywhere. */
function isThere(path: string, isLast: boolean): boolean {
  const info =
    existsSync(dirname(path)) && lstatSync(dirname(path)).isDirectory()
      ? lstatSync(path, { throwIfNoEntry: false })
      : undefined;
  return info !== undefined && (isLast || info.isSymbolicLink());
}
