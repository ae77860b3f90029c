import { createHash } from 'node:crypto';
import {
  closeSync,
  constants,
  createReadStream,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  realpathSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { chmod, copyFile, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifMissing } from '../store/files.ts';
import type { JournalDatabase } from './database.ts';
import { createPacer, statOf } from './entry.ts';

/** Up to here, reading a file once is quicker than cloning it and reading the clone. */
const SMALL_BYTES = 64 * 1024;
const BLOCK_BYTES = 4096;

export const onDisk = (bytes: number) => Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES;

export type Copies = ReturnType<typeof createCopies>;

/** Files' contents, each kept once under its hash. One call at a time. */
export function createCopies(db: JournalDatabase, folder: string) {
  const pathOf = (hash: string) => join(folder, hash);
  const incoming = pathOf('incoming');
  mkdirSync(folder, { recursive: true, mode: 0o700 });

  /** The row comes first, so that a crash leaves no copy that is not counted. True if the copy is still to be made. */
  function claim(hash: string, bytes: number): boolean {
    db.run('INSERT OR IGNORE INTO copies VALUES (?, ?)', hash, onDisk(bytes));
    return statOf(pathOf(hash))?.size !== bytes;
  }

  function keepSmall(file: number, size: number): string {
    const buffer = Buffer.allocUnsafe(size);
    const bytes = buffer.subarray(0, readSync(file, buffer, 0, size, 0));
    const hash = createHash('sha256').update(bytes).digest('hex');
    if (claim(hash, bytes.length)) writeFileSync(pathOf(hash), bytes, { mode: 0o600 });
    return hash;
  }

  async function keepLarge(source: string, isSound: () => boolean): Promise<string | undefined> {
    try {
      await copyFile(source, incoming, constants.COPYFILE_FICLONE);
      if (!isSound()) return undefined;
      await chmod(incoming, 0o600);
      const sum = createHash('sha256');
      const stream = createReadStream(incoming);
      for await (const chunk of stream) sum.update(chunk);
      const hash = sum.digest('hex');
      if (claim(hash, stream.bytesRead)) await rename(incoming, pathOf(hash));
      return hash;
    } finally {
      await rm(incoming, { force: true });
    }
  }

  return {
    /** Undefined if the file cannot be read or copied, or is no longer the one that was `seen`. */
    async keep(path: string, seen: Stats): Promise<string | undefined> {
      let file: number | undefined;
      try {
        // A running command may have put a link or a pipe in its place, or in that of a folder above it.
        file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
        const source = process.platform === 'linux' ? `/proc/self/fd/${file}` : path;
        const isSound = (info = statOf(path)) =>
          !!info?.isFile() && info.ino === seen.ino && dirname(realpathSync.native(source)) === dirname(path);
        if (!isSound(fstatSync(file))) return undefined;
        return seen.size > SMALL_BYTES ? await keepLarge(source, isSound) : keepSmall(file, seen.size);
      } catch {
        return undefined;
      } finally {
        if (file !== undefined) closeSync(file);
      }
    },

    has: (hash: string, bytes: number) => statOf(pathOf(hash))?.size === bytes,
    read: async (hash: string | undefined) => (hash ? readFile(pathOf(hash)).catch(ifMissing(undefined)) : undefined),
    copyTo: (hash: string, path: string) =>
      copyFile(pathOf(hash), path, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE),

    /** Removes the copies that nothing refers to. */
    async sweep(): Promise<void> {
      const pace = createPacer();
      const unused = db.tuples<[string]>(
        `SELECT hash FROM copies EXCEPT SELECT hash FROM live EXCEPT SELECT hash FROM versions
         EXCEPT SELECT oldHash FROM changes EXCEPT SELECT newHash FROM changes`,
      );
      for (const [hash] of unused) {
        rmSync(pathOf(hash), { force: true });
        db.run('DELETE FROM copies WHERE hash = ?', hash);
        await pace();
      }
    },
  };
}
