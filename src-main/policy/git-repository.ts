import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readGitConfig } from './git-config.ts';

const SUBMODULE_MODE = Buffer.from([0, 0, 0xe0, 0]);

/** The folder of the repository that git would find from here. Git takes any folder with a HEAD file for one. */
export function repositoryAt(folder: string): string | undefined {
  if (existsSync(join(folder, '.git')) || existsSync(join(folder, 'HEAD'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAt(dirname(folder));
}

export const isLiveHook = (name: string) => !/\.(sample|blocked)$/.test(name);

/** The remotes of the repository here, if git would run nothing from it: no hooks, no submodules, no unusual settings. */
export function remotesOfTameRepository(cwd: string): string[] | undefined {
  try {
    const git = join(repositoryAt(cwd) ?? '', '.git');
    const has = (name: string) => existsSync(join(git, name));
    if (!lstatSync(git).isDirectory() || !has('HEAD') || ['commondir', 'remotes'].some(has)) return undefined;
    if (['hooks', 'branches'].some((name) => has(name) && readdirSync(join(git, name)).some(isLiveHook)))
      return undefined;
    if (has('index') && readFileSync(join(git, 'index')).includes(SUBMODULE_MODE)) return undefined;
    const lines = readGitConfig(readFileSync(join(git, 'config'), 'utf8'));
    if (!lines.every(({ harmless }) => harmless)) return undefined;
    // A branch may name an address in place of a remote.
    const named = ({ key = '', value = '' }) =>
      key.endsWith('url') ||
      (key.endsWith('remote') && !lines.some(({ text }) => text.trim() === `[remote "${value}"]`));
    return [...new Set(lines.filter(named).map(({ value = '' }) => value))].sort();
  } catch {
    return undefined;
  }
}
