import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { textOrEmpty } from '../store/files.ts';
import { readGitConfig } from './git-config.ts';

const SUBMODULE_MODE = Buffer.from([0, 0, 0xe0, 0]);
/** In an index entry: the mode, user, group and size, a SHA-1, and the flags. */
const MODE_TO_NAME = 38;
const HOOK_NAME =
  /^((pre|post|prepare)-[a-z-]+|commit-msg|applypatch-msg|reference-transaction|push-to-checkout|fsmonitor-watchman|update|h|husky\.sh)$/;

/** The folder of the repository that git would find from here. Git takes any folder with a HEAD file for one. */
export function repositoryAt(folder: string): string | undefined {
  if (existsSync(join(folder, '.git')) || existsSync(join(folder, 'HEAD'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAt(dirname(folder));
}

/** A hook in the folder that its repository's settings name, or in the one above, where Husky keeps them. */
export function isConfiguredHook(path: string): boolean {
  const repository = HOOK_NAME.test(basename(path)) && repositoryAt(dirname(path));
  if (!repository) return false;
  const settings = readGitConfig(textOrEmpty(join(repository, '.git', 'config')));
  const folders = settings
    .filter(({ key }) => key === 'core.hookspath')
    .map(({ value = '' }) => resolve(repository, value));
  return folders.some((folder) => [folder, dirname(folder)].includes(dirname(path)));
}

/** The paths of the repositories that an index links to. Git goes into those by itself. */
export function linkedRepositories(index: Buffer): string[] {
  const paths: string[] = [];
  for (let at = index.indexOf(SUBMODULE_MODE); at >= 0; at = index.indexOf(SUBMODULE_MODE, at + 1)) {
    const [start, end] = [at + MODE_TO_NAME, index.indexOf(0, at + MODE_TO_NAME)];
    // A size or a time can hold the same four bytes, but is not followed by its name's length.
    if (end > start && (index.readUInt16BE(start - 2) & 0xfff) === end - start)
      paths.push(index.toString('utf8', start, end));
  }
  return paths;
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
