import { chmodSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from '../store/files.ts';
import { type Copies, onDisk } from './copies.ts';
import { createPacer, type Entry, gitFolderOf, isReal, statOf } from './entry.ts';
import { childOf, type Live } from './live.ts';
import { isSkipped } from './skipped.ts';

export const MAX_ENTRIES = 50_000;
const MAX_FILE_BYTES = 100 * 1024 * 1024;
/** The journal's own rows for one path. */
const ROW_BYTES = 400;

export interface Limits {
  /** For one file. */
  file: number;
  /** For all that one scan keeps. */
  total: number;
}

/** Half of the space is left for what the folder's files were before. */
export const limitsFor = (maxBytes: number): Limits => ({
  file: Math.min(MAX_FILE_BYTES, maxBytes / 4),
  total: maxBytes / 2,
});

/** The paths that may differ from what was last seen; those that are gone have no `info`. */
export interface Survey {
  suspects: { path: string; info?: Stats }[];
  /** The space that keeping everything would take. */
  bytes: number;
  /** There were too many entries, so some were passed over. */
  partial: boolean;
}

export interface Sighting {
  path: string;
  entry: Entry | undefined;
  stamp: string;
}

/** No program can set the change time, so it shows an edit that keeps the size and the modification time. */
const stampOf = (info: Stats) =>
  `${info.ino}:${info.mode}:${info.size}:${Math.floor(info.mtimeMs)}:${Math.floor(info.ctimeMs)}`;

/** How far a file's times can lag the clock: one tick, or two seconds on a disk that stores whole seconds. */
export const lagOf = (time: number) => (time % 1000 === 0 ? 2000 : 20);

const costOf = (info: Stats, limits: Limits) => (info.isFile() && info.size <= limits.file ? onDisk(info.size) : 0);

/** A command could hide a git hook by taking away the right to list its folder, so the owner's right is given back. */
const reopen = (folder: string) =>
  attempt(() => {
    chmodSync(folder, (statOf(folder)?.mode ?? 0) | 0o500);
    return true;
  });

/** Compares names and times, and opens no file. With `giveUp`, it stops as soon as a limit is passed. */
export async function survey(
  paths: string[],
  live: Pick<Live, 'stampAt' | 'stampsIn' | 'below'>,
  { isHidden, limits, giveUp }: { isHidden(path: string): boolean; limits: Limits; giveUp: boolean },
): Promise<Survey> {
  const found: Survey = { suspects: [], bytes: 0, partial: false };
  const pace = createPacer();
  const folders: string[] = [];
  const gone: string[] = [];
  let count = 0;

  function visit(path: string, info: Stats | undefined, known: string | undefined): void {
    // A flood of new files must not hide a new git hook.
    if (++count > MAX_ENTRIES) {
      found.partial = true;
      if (known === undefined && (count > 2 * MAX_ENTRIES || !gitFolderOf(path))) return;
    }
    if (known !== (info && stampOf(info))) {
      if (isHidden(path)) return;
      found.suspects.push(info ? { path, info } : { path });
      if (known !== undefined && !info?.isDirectory()) gone.push(path);
    }
    if (info) found.bytes += ROW_BYTES + costOf(info, limits);
    if (info?.isDirectory() && !isSkipped(path)) folders.push(path);
  }

  for (const path of paths) {
    if (!isHidden(path)) visit(path, isReal(dirname(path)) ? statOf(path) : undefined, live.stampAt(path));
    await pace();
  }
  for (const folder of folders) {
    // What is in a folder that cannot be read, or entered (hence the dot), is not known to be gone.
    const list = () => attempt(() => readdirSync(childOf(folder, '.')));
    const names = list() ?? (reopen(folder) ? list() : undefined);
    if (!names) continue;
    const known = live.stampsIn(folder);
    for (const name of names) {
      const path = childOf(folder, name);
      visit(path, statOf(path), known.get(name));
      known.delete(name);
      if (giveUp && (found.partial || found.bytes > limits.total)) return found;
      const pause = pace();
      if (pause) await pause;
    }
    for (const [name, stamp] of known) visit(childOf(folder, name), undefined, stamp);
  }
  for (const folder of gone) {
    for (const path of live.below(folder)) {
      found.suspects.push({ path });
      await pace();
    }
  }
  return found;
}

function describe(path: string, info: Stats): Entry {
  const facts = {
    mode: info.mode & 0o7777,
    size: info.size,
    mtime: info.mtimeMs,
    ctime: info.ctimeMs,
    identity: `${info.dev}:${info.ino}:${info.size}:${info.mtimeMs}`,
  };
  if (info.isFile()) return { type: 'file', ...facts };
  if (info.isDirectory()) return { type: isSkipped(path) ? 'skipped' : 'folder', ...facts };
  const target = attempt(() => readlinkSync(path));
  return target === undefined ? { type: 'special', ...facts } : { type: 'link', ...facts, target };
}

/** Copies the suspects that are files, as far as there is room. */
export async function* capture({ suspects, bytes }: Survey, copies: Copies, limits: Limits): AsyncGenerator<Sighting> {
  const pace = createPacer();
  let room = suspects.reduce((sum, { info }) => sum + (info ? costOf(info, limits) : 0), limits.total - bytes);
  for (const { path, info } of suspects) {
    await pace();
    if (!info) {
      yield { path, entry: undefined, stamp: '' };
      continue;
    }
    const entry = describe(path, info);
    // A second write within the same tick would leave the same stamp.
    const isSettled = Math.abs(Date.now() - info.ctimeMs) > lagOf(info.ctimeMs);
    if (info.isFile() && info.size <= limits.file && onDisk(info.size) <= room) {
      room -= onDisk(info.size);
      entry.hash = await copies.keep(path, info);
    }
    // Without a stamp, it is looked at again next time.
    yield { path, entry, stamp: isSettled && (entry.hash || !info.isFile()) ? stampOf(info) : '' };
  }
}
