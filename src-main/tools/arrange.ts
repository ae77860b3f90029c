import { cp, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { z } from 'zod';
import { codeOf, isInside } from '../store/files.ts';
import { statOf } from '../undo/entry.ts';
import type { Locate } from './read.ts';
import { defineTool, says, type Tool } from './tool.ts';

const typedPath = z.string().min(1).max(4096);

/** `checked` returns the path that a given one led to, or throws if it must not be changed under that name. */
export function arrangeTools(locate: Locate, checked: (given: string, path: string) => string): Tool[] {
  /** A link is moved or deleted itself, so the last name is not followed. */
  function locateEntry(given: string): string {
    const name = basename(given);
    const isFolderAlias = name === '' || name === '.' || name === '..' || (name === '~' && given.startsWith('~'));
    return checked(given, isFolderAlias ? locate(given) : join(locate(dirname(given)), name));
  }

  /** Approval can take a while, and meanwhile a command may have put a link on the way. */
  function checkUnmoved(path: string): void {
    if (locate(dirname(path)) !== dirname(path)) throw new Error(`The way to ${path} has changed. Try again.`);
  }

  function checkPresent(path: string): void {
    checkUnmoved(path);
    if (!statOf(path)) throw new Error(`There is nothing at ${path}.`);
  }

  const move = defineTool({
    name: 'move',
    description:
      'Moves or renames a file or folder: move(path, to). If `to` is a folder or ends in a slash, it goes into it. ' +
      'Missing folders are made, and nothing is overwritten.',
    input: z.object({ path: typedPath, to: typedPath }),
    renamed: { from: 'path', source: 'path', destination: 'to' },
    plan({ path: given, to: givenTo }) {
      const path = locateEntry(given);
      const named = locateEntry(givenTo);
      const isFolder = givenTo.endsWith('/') || givenTo.endsWith(sep) || statOf(locate(givenTo))?.isDirectory();
      const inFolder = () => checked(join(givenTo, basename(path)), join(locate(givenTo), basename(path)));
      const to = isFolder && !isRespelling(path, named) ? inFolder() : named;
      async function run() {
        checkPresent(path);
        checkUnmoved(to);
        if (!isRespelling(path, to)) {
          checkFree(to);
          if (isInside(path, to)) throw new Error(`${path} cannot be moved into itself.`);
        }
        await mkdir(dirname(to), { recursive: true });
        await rename(path, to).catch((error) => {
          if (codeOf(error) !== 'EXDEV') throw error;
          return moveAcrossDisks(path, to);
        });
        return says(`Moved ${given} to ${to}.`, { path, to });
      }
      return { effect: { kind: 'move', path, to }, run };
    },
  });

  const remove = defineTool({
    name: 'delete',
    description: 'Deletes a file, or a folder and all in it: delete(path). Of a link, only the link is deleted.',
    input: z.object({ path: typedPath }),
    renamed: { file_path: 'path' },
    plan({ path: given }) {
      const path = locateEntry(given);
      async function run() {
        checkPresent(path);
        await rm(path, { recursive: true });
        return says(`Deleted ${given}.`, { path });
      }
      return { effect: { kind: 'delete', path }, run };
    },
  });

  return [move, remove];
}

/** Where letter case is ignored, the new name seems to be taken, by the file itself. */
const isRespelling = (path: string, to: string) =>
  path !== to && path.toLowerCase() === to.toLowerCase() && statOf(path)?.ino === statOf(to)?.ino;

function checkFree(to: string): void {
  if (statOf(to)) throw new Error(`Nothing was moved: ${to} already exists. Choose another name.`);
}

/** The original goes only once the whole copy is in place. */
async function moveAcrossDisks(path: string, to: string): Promise<void> {
  const staging = await mkdtemp(join(dirname(to), '.moving-'));
  try {
    const copy = join(staging, basename(to));
    await cp(path, copy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    checkFree(to);
    await rename(copy, to);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  await rm(path, { recursive: true });
}
