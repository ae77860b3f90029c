import { lstatSync, realpathSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';

/** What stands at a path. */
export interface Entry {
  /** `skipped` is a dependency folder, whose content is not followed. `special` is a pipe, socket or device. */
  type: 'file' | 'folder' | 'link' | 'skipped' | 'special';
  mode: number;
  size: number;
  mtime: number;
  ctime: number;
  /** Stays the same when it is moved within a disk. */
  identity: string;
  /** Names a file's copy, if one was kept. */
  hash?: string | undefined;
  target?: string;
}

export interface Change {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
}

export function same(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b || a.type !== b.type) return a === b;
  if (a.type === 'folder') return a.mode === b.mode;
  if (a.type !== 'file') return a.target === b.target;
  return a.hash && b.hash ? a.hash === b.hash && a.mode === b.mode : a.identity === b.identity && a.ctime === b.ctime;
}

export const kindOf = (before: unknown, after: unknown) => (before ? (after ? 'changed' : 'deleted') : 'added');

/** Whether it can be made again from what the journal holds. */
export const isKept = (entry: Entry | undefined) =>
  !entry || entry.type === 'folder' || entry.type === 'link' || entry.hash !== undefined;

/** The repository folder that a path is, or lies in. */
export const gitFolderOf = (path: string) => /^.*?[\\/]\.git(?=[\\/]|$)/.exec(path)?.[0];

/** The folders above a path, nearest first. */
export function* ancestors(path: string): Generator<string> {
  for (let at = path; dirname(at) !== at; at = dirname(at)) yield dirname(at);
}

/** Those of the paths that lie in none of the others. */
export function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => ![...ancestors(path)].some((folder) => all.has(folder)));
}

/** Undefined for what is missing or out of reach. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** True if it exists and no link leads to it. */
export function isReal(path: string): boolean {
  try {
    return realpathSync.native(path) === path;
  } catch {
    return false;
  }
}

const SLICE_MS = 8;

/** Await the result between steps of synchronous work, which is several times faster than a promise for each file. */
export function createPacer(): () => Promise<void> | undefined {
  let due = performance.now() + SLICE_MS;
  const pause = async () => {
    await setImmediate();
    due = performance.now() + SLICE_MS;
  };
  return () => (performance.now() > due ? pause() : undefined);
}
