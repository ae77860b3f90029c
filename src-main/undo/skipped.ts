import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gitFolderOf } from './entry.ts';

const ALWAYS = new Set([
  'node_modules',
  'bower_components',
  '__pycache__',
  '.venv',
  '.tox',
  '.nox',
  '.mypy_cache',
  '.pytest_cache',
  '.ruff_cache',
  '.pnpm-store',
  '.parcel-cache',
  '.turbo',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.dart_tool',
  '.overflow',
]);

/** People use these names for their own work too, so the file that the tool leaves there must be present. */
const IF_MARKED = new Map([
  ['venv', 'pyvenv.cfg'],
  ['env', 'pyvenv.cfg'],
  ['target', 'CACHEDIR.TAG'],
]);

/** True for a folder of dependencies or caches, which a program can make again. */
export function isSkipped(folder: string): boolean {
  const name = basename(folder);
  const marker = IF_MARKED.get(name);
  // In a repository, such a name is part of a branch's.
  return (marker ? existsSync(join(folder, marker)) : ALWAYS.has(name)) && !gitFolderOf(folder);
}

export const liesInSkipped = (path: string): boolean =>
  dirname(path) !== path && (isSkipped(path) || liesInSkipped(dirname(path)));
