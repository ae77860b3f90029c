import { lstatSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { LIMITS } from '../protocol/limits.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Proposals } from './proposals.ts';

type State = { link: string } | { bytes: Buffer } | { other: true };

const REASON = 'It was changed while a command was running in the sandbox, so it was put back until you accept it.';

export type StandingGuard = ReturnType<typeof createStandingGuard>;

/**
 * The standing files are mounted read-only in the sandbox, but a mount cannot cover one that is missing, and falls
 * away when a file is replaced. So while commands run, the prompt uses the files as they were, and a change that
 * Limpet did not make is put back and becomes a proposal.
 */
export function createStandingGuard(workspace: Workspace, proposals: Proposals) {
  let trusted = new Map<string, State>();
  let running = 0;

  function stateOf(path: string): State {
    const info = lstatSync(path);
    if (info.isSymbolicLink()) return { link: readlinkSync(path) };
    return info.isFile() && info.size <= LIMITS.editorBytes ? { bytes: readFileSync(path) } : { other: true };
  }
  const look = () => new Map(workspace.presentStandingFiles().map((path) => [path, stateOf(path)]));

  function trust(): void {
    trusted = look();
    workspace.freeze();
  }

  /** Returns the paths that were put back. */
  function settle(sessionKey: string): string[] {
    const now = look();
    const differing = [...new Set([...now.keys(), ...trusted.keys()])].filter(
      (path) => !isDeepStrictEqual(now.get(path), trusted.get(path)),
    );
    return differing.filter((path) => {
      const [before, after] = [trusted.get(path), now.get(path)];
      if (before && 'other' in before) return false;
      rmSync(path, { recursive: true, force: true });
      if (before && 'link' in before) symlinkSync(before.link, path);
      else if (before) writeFileSync(path, before.bytes, { flag: 'wx' });
      if (!after || 'bytes' in after)
        proposals.add({ path, sessionKey, reason: REASON, after: after ? after.bytes.toString() : null });
      return true;
    });
  }

  return {
    isBusy: () => running > 0,
    settle,
    trust,

    commandStarts(): void {
      if (running === 0) trust();
      running++;
    },

    commandEnds(): void {
      if (--running === 0) workspace.thaw();
    },
  };
}
