import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { mkdir, open, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../protocol/limits.ts';

export const codeOf = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code;

export const digest = (data: string | Uint8Array) => createHash('sha256').update(data).digest('base64url').slice(0, 16);

/** Drops a byte-order mark, and refuses what is not UTF-8 rather than garbling it. */
export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${name} is not UTF-8 text. Save it again with the encoding UTF-8.`);
  }
}

export const withUnixNewlines = (text: string) => text.replace(/\r\n?/g, '\n');

const isCrlf = (text: string) => text.includes('\r\n') && !/(?<!\r)\n/.test(text);

/** Gives edited text the byte-order mark and line ends of the file that it came from. */
export function inStyleOf(original: Buffer, text: string): string {
  const before = original.toString();
  const mark = before.startsWith('\uFEFF') ? '\uFEFF' : '';
  return mark + (isCrlf(before) ? text.replace(/\r?\n/g, '\r\n') : text);
}

/** Changes whenever the file does; undefined if there is no such file. */
export function fingerprint(path: string): string | undefined {
  const info = existsSync(path) ? statSync(path, { throwIfNoEntry: false, bigint: true }) : undefined;
  return info?.isFile() ? `${info.ino}:${info.size}:${info.mtimeNs}:${info.ctimeNs}` : undefined;
}

/** Only Electron itself can see into the packaged app's archive. What others open lies beside it. */
export const unpacked = (path: string) => path.replace(/app\.asar(?=[\\/])/, 'app.asar.unpacked');

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function ifMissing<T>(value: T) {
  return (error: unknown): T => {
    if (codeOf(error) === 'ENOENT') return value;
    throw error;
  };
}

/** Readers see the old content or the new, never a part. Keeps the file's permissions, and any link to it. */
export async function writeAtomically(path: string, data: string | Uint8Array, mode?: number): Promise<void> {
  const target = await realpath(path).catch(ifMissing(path));
  const existing = await stat(target).catch(ifMissing(undefined));
  const temporary = join(dirname(target), `.${basename(target).slice(0, 50)}.${randomBytes(6).toString('hex')}.tmp`);
  // A rename would replace even a file that is marked as not to be changed.
  if (existing && !(existing.mode & 0o200)) throw new Error(`${path} is read-only.`);
  await mkdir(dirname(target), { recursive: true });
  try {
    const file = await open(temporary, 'wx', mode);
    try {
      if (existing && mode === undefined) await file.chmod(existing.mode);
      await file.writeFile(data);
      await file.datasync();
    } finally {
      await file.close();
    }
    await renamePatiently(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

/** On Windows, a virus scanner or indexer holds a new file for a moment. */
async function renamePatiently(from: string, to: string): Promise<void> {
  for (let wait = 10; ; wait *= 2) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (wait > 2000 || !['EPERM', 'EBUSY', 'EACCES'].includes(codeOf(error) ?? '')) throw error;
      await sleep(wait);
    }
  }
}

/** Runs tasks one after another, so that a read, change and write is never interleaved with another. */
export function createQueue() {
  let last: Promise<unknown> = Promise.resolve();
  return <T>(task: () => Promise<T>): Promise<T> => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}

/** The text of an ordinary file of a size that a person edits; else nothing. */
export function textOrEmpty(path: string): string {
  const info = existsSync(path) ? statSync(path) : undefined;
  return info?.isFile() && info.size <= LIMITS.editorBytes ? new TextDecoder().decode(readFileSync(path)) : '';
}

/** For a look at the disk where any failure means the same as finding nothing. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Where a path leads, or the path itself if it cannot be followed. */
export const realPathOr = (path: string) => attempt(() => realpathSync.native(path)) ?? path;
