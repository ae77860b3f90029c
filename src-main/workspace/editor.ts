import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { messageOf, Refusal } from '../protocol/frames.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { FileContent } from '../protocol/shapes.ts';
import {
  createQueue,
  decodeText,
  digest,
  ifMissing,
  inStyleOf,
  withUnixNewlines,
  writeAtomically,
} from '../store/files.ts';

const MAX_WATCHED = 32;

export interface EditorOptions {
  /** What the editor may do with a path; undefined for one that it does not list. */
  access(path: string): 'read' | 'write' | undefined;
  onChange(path: string): void;
  /** Runs a save, and keeps the versions before and after it. */
  saving(path: string, save: () => Promise<void>): Promise<void>;
}

export type Editor = ReturnType<typeof createEditor>;

/** The files behind the app's editors. A save names the version that it started from, so it never hides another's. */
export function createEditor({ access, onChange, saving }: EditorOptions) {
  const inOrder = createQueue();
  const watchers = new Map<string, FSWatcher>();

  async function load(path: string): Promise<{ file: FileContent; bytes: Buffer | undefined }> {
    const allowed = access(path);
    if (!allowed) throw new Refusal('Only workspace files and skills open here.', 'FORBIDDEN');
    const info = await stat(path).catch(ifMissing(undefined));
    if (info && info.size > LIMITS.editorBytes)
      throw new Refusal(`${basename(path)} is over 2 MB. Open it in another editor.`);
    try {
      const bytes = info && (await readFile(path));
      const content = bytes ? withUnixNewlines(decodeText(bytes, basename(path))) : '';
      return { bytes, file: { content, version: bytes ? digest(bytes) : null, readOnly: allowed === 'read' } };
    } catch (error) {
      throw new Refusal(messageOf(error));
    }
  }

  async function follow(path: string): Promise<void> {
    if (watchers.has(path)) return;
    const watcher = watch(path, {
      ignoreInitial: true,
      awaitWriteFinish: { stabilityThreshold: 60, pollInterval: 20 },
    });
    watchers.set(
      path,
      watcher.on('all', () => onChange(path)),
    );
    const [oldest] = watchers;
    if (oldest && watchers.size > MAX_WATCHED) {
      watchers.delete(oldest[0]);
      await oldest[1].close();
    }
    await new Promise<unknown>((resolve) => watcher.once('ready', () => resolve(undefined)).on('error', resolve));
  }

  return {
    async read(path: string): Promise<FileContent> {
      if (access(path) === 'write') await follow(path);
      return (await load(path)).file;
    },

    write: (path: string, content: string, version: string | null) =>
      inOrder(async () => {
        const { file, bytes } = await load(path);
        if (file.readOnly) throw new Refusal('This file comes with Limpet and cannot be changed.', 'FORBIDDEN');
        if (file.version !== version) return { saved: false, file };
        const text = bytes ? inStyleOf(bytes, content) : content;
        if (Buffer.byteLength(text) > LIMITS.editorBytes) throw new Refusal('Not saved: the file would be over 2 MB.');
        await saving(path, () => writeAtomically(path, text));
        return { saved: true, file: { ...file, content, version: digest(text) } };
      }),

    close: () => Promise.all([...watchers.values()].map((watcher) => watcher.close())),
  };
}
