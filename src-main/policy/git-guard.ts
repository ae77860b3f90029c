import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { digest } from '../store/files.ts';
import type { FileChange } from '../undo/contract.ts';
import { isReal } from '../undo/entry.ts';
import { liesInSkipped } from '../undo/skipped.ts';
import { readGitConfig } from './git-config.ts';
import { isConfiguredHook, isLiveHook, linkedRepositories } from './git-repository.ts';

const CONFIGS = ['config', 'config.worktree'];
const MAX_CONFIG_BYTES = 1024 * 1024;
const infoOf = (path: string) => (existsSync(dirname(path)) ? lstatSync(path, { throwIfNoEntry: false }) : undefined);
const isGitFolder = (folder: string) =>
  basename(folder).toLowerCase() === '.git' || infoOf(join(folder, 'HEAD')) !== undefined;
const inDotGit = (path: string) => /[\\/]\.git[\\/]/i.test(path);
const lineId = ({ key, text }: { key?: string; text: string }) => `${key} ${text.trim()}`;

/** The git folder that a changed path may arm, if it is one of the files that git obeys. */
function gitFolderOf(path: string): string | undefined {
  const name = basename(path);
  const folder =
    basename(dirname(path)) === 'hooks'
      ? dirname(dirname(path))
      : [...CONFIGS, 'hooks', 'commondir', 'HEAD'].includes(name)
        ? dirname(path)
        : undefined;
  return folder && infoOf(folder)?.isDirectory() && isGitFolder(folder) ? folder : undefined;
}

/**
 * `git init` and `git clone` must work in the sandbox, so no mount can keep it from writing hooks and settings that git
 * would later run outside. What a command added is switched off afterwards instead, and nothing is deleted. Returns the
 * paths that were.
 */
export async function disarmGit(changes: FileChange[]): Promise<string[]> {
  // What was in a repository before is the owner's, also when the repository has been moved.
  const owners = new Set<string>();
  for (const change of changes) {
    const wasGits = inDotGit(change.path) || (change.kind === 'changed' && gitFolderOf(change.path));
    const isConfig = CONFIGS.includes(basename(change.path));
    const before =
      wasGits && (isConfig || basename(dirname(change.path)) === 'hooks') ? await change.before() : undefined;
    if (before && isConfig) for (const line of readGitConfig(before.toString())) owners.add(lineId(line));
    else if (before) owners.add(`${basename(change.path)} ${digest(before)}`);
  }

  const suspects = new Set<string>();
  const unseen: string[] = [];
  for (const { path, kind, before } of changes) {
    if (kind === 'deleted') continue;
    const folder = gitFolderOf(path);
    if (basename(path) === 'index' && basename(dirname(path)) === '.git' && infoOf(path)?.isFile()) {
      if (await unlinkUnseen(path, before)) unseen.push(path);
    } else if (
      isConfiguredHook(path) ||
      basename(path).toLowerCase() === '.git' ||
      (folder && basename(path) !== 'HEAD')
    )
      suspects.add(path);
    // A new HEAD makes a repository of whatever was lying there.
    else if (folder && kind === 'added') for (const each of filesGitObeys(folder)) suspects.add(each);
  }
  return [...unseen, ...[...suspects].filter((path) => disarm(path, owners))];
}

/** No snapshot looks into a dependency folder, or one whose name is not text, so a repository there may not be linked in. */
async function unlinkUnseen(index: string, before: FileChange['before']): Promise<boolean> {
  const isUnseen = (name: string) => name.includes('\uFFFD') || liesInSkipped(join(index, '..', '..', name));
  const linked = linkedRepositories(readFileSync(index)).filter(isUnseen);
  const earlier = linked.length > 0 ? await before() : undefined;
  if (linked.every((name) => earlier && linkedRepositories(earlier).includes(name))) return false;
  block(index);
  if (earlier) writeFileSync(index, earlier, { flag: 'wx' });
  return true;
}

function filesGitObeys(folder: string): string[] {
  const hooks = join(folder, 'hooks');
  const inHooks = infoOf(hooks)?.isDirectory() ? readdirSync(hooks).map((name) => join(hooks, name)) : [];
  return [...[...CONFIGS, 'hooks', 'commondir'].map((name) => join(folder, name)), ...inHooks];
}

function disarm(path: string, owners: Set<string>): boolean {
  const info = infoOf(path);
  const name = basename(path);
  if (!info || info.isDirectory() || !isLiveHook(name)) return false;
  if (info.isFile() && info.size <= MAX_CONFIG_BYTES) {
    const bytes = readFileSync(path);
    if (CONFIGS.includes(name) && basename(dirname(path)) !== 'hooks')
      return disarmConfig(path, bytes.toString(), owners);
    if (owners.has(`${name} ${digest(bytes)}`)) return false;
    // Worktrees and submodules point into a repository's own folder, where this guard also looks.
    const target =
      ['.git', 'commondir'].includes(name) &&
      resolve(
        dirname(path),
        bytes
          .toString()
          .replace(/^gitdir: /, '')
          .trim(),
      );
    if (
      target &&
      /[\\/]\.git([\\/](modules|worktrees)[\\/].*)?$/.test(target) &&
      !liesInSkipped(target) &&
      isReal(target)
    )
      return false;
  }
  block(path);
  return true;
}

/** Puts a file out of action under a name that nothing runs. Returns its old path. */
export function block(path: string): string {
  renameSync(path, `${path}.${Date.now()}.blocked`);
  return path;
}

function disarmConfig(path: string, text: string, owners: Set<string>): boolean {
  let result = text;
  // A line that is switched off can put the next ones in another section, so it is read again.
  for (;;) {
    const lines = readGitConfig(result);
    const isForeign = (line: (typeof lines)[number]) => !line.harmless && !owners.has(lineId(line));
    if (!lines.some(isForeign)) break;
    result = lines.map((line) => (isForeign(line) ? `# Blocked by Limpet: ${line.text.trim()}` : line.text)).join('\n');
  }
  if (result !== text) writeFileSync(path, result);
  return result !== text;
}
