import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../store/files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isLoopback } from './addresses.ts';
import type { Circumstances } from './circumstances.ts';
import { openHosts } from './decide-command.ts';
import type { CommandEffect } from './effect.ts';
import { repositoryAt } from './git-repository.ts';
import { isRegistry, reaches, splitHost } from './hosts.ts';
import { realPath } from './places.ts';
import { REGISTRIES } from './rules.ts';
import type { Confinement } from './sandbox/confinement.ts';

const MAX_HOSTS_NAMED = 10;

type Folders = Confinement['folders'];

/** The workspace, and what the owner has granted. A grant whose folder has become a link no longer counts. */
export function foldersFor({ rules, places }: Circumstances, workspace: Workspace): Folders {
  // Made before the turn's snapshot, or it would count as the command's work.
  mkdirSync(join(workspace.root(), 'skills'), { recursive: true });
  const granted = rules.flatMap((rule) =>
    rule.kind === 'path' && existsSync(rule.path) && realPath(rule.path) === rule.path ? rule : [],
  );
  return [
    { path: workspace.root(), write: true },
    ...granted,
    ...places.skillFolders().map((path) => ({ path, write: false })),
  ];
}

export const writableIn = (folders: Folders) =>
  folders.filter(({ path, write }) => write && statSync(path).isDirectory()).map(({ path }) => path);

/** What the sandbox shows of those folders. With `lingers`, the command is meant to go on running. */
export async function mountsFor(
  folders: Folders,
  { cwd, sessionId, lingers }: { cwd: string; sessionId: string; lingers: boolean },
  at: Circumstances,
  workspace: Workspace,
) {
  const { places } = at;
  const overflow = join(workspace.root(), '.overflow');
  // A folder that is missing cannot be mounted read-only.
  mkdirSync(workspace.ownFolder('.overflow', '.'), { recursive: true });
  const ownOverflow = existsSync(join(overflow, sessionId)) ? [{ path: join(overflow, sessionId), write: false }] : [];

  const readOnly = places.standingPaths();
  for (const folder of writableIn(folders)) {
    const repositories = [folder, repositoryAt(cwd) ?? cwd].filter((each) => isInside(folder, each));
    // Git's settings stay writable only where a change to them is sure to be checked soon.
    const names = [
      '.git/hooks',
      '.husky',
      '.githooks',
      '.envrc',
      ...(lingers || !(await at.canUndo(folder)) ? ['.git/config'] : []),
    ];
    readOnly.push(
      ...places.runLaterIn(folder),
      ...repositories.flatMap((each) => names.map((name) => join(each, name))),
    );
  }
  return {
    folders: [...folders, ...ownOverflow],
    hidden: [...places.protectedPaths(), overflow],
    readOnly: [...new Set(readOnly)],
  };
}

/** Where one command may connect, and what it has tried. `now` gives the circumstances as they change. */
export function networkFor(effect: CommandEffect, secretHosts: string[], at: Circumstances, now: () => Circumstances) {
  const hosts = [...openHosts(at), ...effect.hosts, ...(at.exposed ? [] : secretHosts)];
  const reached = new Set<string>();
  const refused = new Set<string>();
  return {
    loopbackPorts: hosts
      .map(splitHost)
      .flatMap(({ name, port }) => (port && isLoopback(name) && !at.isOwnPort(port) ? port : [])),

    mayConnect(host: string, port: number, address?: string): boolean {
      // Once the chat has read outside text, a running command keeps only what it named or has used.
      const current = now();
      const kept = current.exposed && !at.exposed ? [...openHosts(current), ...effect.hosts, ...reached] : hosts;
      const allowed = !at.isOwnPort(port) && reaches(hosts, host, port, address) && reaches(kept, host, port);
      if (allowed) reached.add(`${host}:${port}`);
      else if (refused.size < MAX_HOSTS_NAMED)
        refused.add(isRegistry(host) ? REGISTRIES : [80, 443].includes(port) && !address ? host : `${host}:${port}`);
      return allowed;
    },

    firstReached: () => [...reached][0]?.replace(/:(80|443)$/, ''),

    /** What was refused since the last call, as it could be asked for. */
    takeRefused(): string[] {
      const names = [...refused];
      refused.clear();
      return names;
    },
  };
}
