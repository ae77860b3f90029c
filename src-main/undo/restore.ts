import { randomBytes } from 'node:crypto';
import { chmod, mkdir, readdir, rename, rm, rmdir, symlink, unlink, utimes } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { messageOf, Refusal } from '../protocol/frames.ts';
import type { Copies } from './copies.ts';
import { ancestors, type Change, createPacer, type Entry, gitFolderOf, isKept, isReal, same, statOf } from './entry.ts';
import type { Recorded } from './ledger.ts';
import type { Live } from './live.ts';
import { lagOf } from './scan.ts';

/** What has no copy can still be moved back. Maps each such thing's old path to its new one, and the reverse. */
export interface Moves {
  to: Map<string, string>;
  from: Map<string, string>;
}

export function findMoves(changes: Change[]): Moves {
  const moves: Moves = { to: new Map(), from: new Map() };
  const arrivals = new Map(changes.filter(({ after }) => after).map((change) => [change.after?.identity, change]));
  for (const { path, before, after } of changes) {
    const arrival = before && !after ? arrivals.get(before.identity) : undefined;
    if (!arrival || !isKept(arrival.before) || (isKept(before) && isKept(arrival.after))) continue;
    arrivals.delete(before?.identity);
    moves.to.set(path, arrival.path);
    moves.from.set(arrival.path, path);
  }
  return moves;
}

/** A new file with no copy is not removed: it may be the only one left of something that came from elsewhere. */
export const isUndoable = ({ path, before, after }: Change, moves: Moves) =>
  (isKept(before) || moves.to.has(path)) &&
  (isKept(after) || after?.type === 'special' || moves.from.has(path) || before !== undefined);

/** The link or file that stands where a folder above this path should be. */
export function obstacleTo(path: string): string | undefined {
  if (isReal(dirname(path)) && statOf(dirname(path))?.isDirectory()) return undefined;
  return [...ancestors(path)].findLast((folder) => statOf(folder)?.isDirectory() === false);
}

/** New files that may be older than they seem: they came out of, or lay in, a folder whose content was not known. */
function findStrays(changes: Change[], uncoveredSince: number | undefined): Set<string> {
  const wasClosed = (entry: Entry | undefined) =>
    entry?.type === 'skipped' || (entry?.type === 'folder' && (entry.mode & 0o500) !== 0o500 && sep === '/');
  const opened = new Set(changes.filter(({ before }) => wasClosed(before)).map(({ path }) => path));
  const known = new Set(changes.map(({ before }) => before?.identity));
  const isStray = ({ path, before, after }: Change) =>
    !before &&
    after?.type === 'file' &&
    !known.has(after.identity) &&
    ((uncoveredSince !== undefined && after.mtime < uncoveredSince - lagOf(after.mtime)) ||
      (opened.size > 0 && [...ancestors(path)].some((folder) => opened.has(folder))));
  return new Set(changes.filter(isStray).map(({ path }) => path));
}

/** Divides what is still to be undone by whether that would lose a later edit. `live` must be up to date. */
export async function planUndo(changes: Recorded[], live: Live, uncoveredSince: number | undefined) {
  const strays = findStrays(changes, uncoveredSince);
  const pace = createPacer();
  const moves = findMoves(changes);
  const undoable = new Map(changes.filter((change) => isUndoable(change, moves)).map((each) => [each.path, each]));
  const conflicts = new Set<string>();
  const steps: Change[] = [];
  // Half of a repository's changes, undone, would break it.
  const unitOf = (path: string) => gitFolderOf(path) ?? path;
  for (const change of undoable.values()) {
    await pace();
    const { path, before, after, shared } = change;
    const now = live.entryAt(path);
    if (same(now, before)) continue;
    steps.push(change);
    const obstacle = before && obstacleTo(path);
    const losesContent =
      now?.type === 'folder' &&
      before &&
      before.type !== 'folder' &&
      [...live.below(path)].some((each) => !undoable.has(each));
    // A folder is removed only if it is empty, so whose it is does not matter.
    const isDoubtful = (shared || strays.has(path)) && now !== undefined && now.type !== 'folder';
    if (isDoubtful || !same(now, after) || losesContent || (obstacle && !undoable.has(obstacle)))
      conflicts.add(unitOf(path));
  }
  const isClear = (path: string) =>
    !conflicts.has(unitOf(path)) &&
    ![...ancestors(path)].some((folder) => conflicts.has(folder) && live.entryAt(folder)?.type !== 'folder');
  const clear = steps.filter(
    ({ path }) =>
      conflicts.size === 0 || [path, moves.to.get(path) ?? path, moves.from.get(path) ?? path].every(isClear),
  );
  return { moves, conflicts: [...conflicts], steps, clear };
}

/** Puts back each step's `before`. It does all that it can before it reports a failure, and can be run again. */
export async function restore(steps: Change[], moves: Moves, copies: Copies): Promise<void> {
  const failures: string[] = [];
  /** The permissions that folders get at the end; until then they must be writable. */
  const modes = new Map<string, number>();
  const planned = new Map(steps.map((step) => [step.path, step]));

  async function each(list: Change[], work: (step: Change) => Promise<void>): Promise<void> {
    for (const step of list) await work(step).catch((error) => failures.push(`${step.path}: ${messageOf(error)}`));
  }

  /** Makes sure of a real, writable folder. A link in its place is removed, never followed. */
  async function openFolder(folder: string): Promise<void> {
    if (!isReal(folder) || !statOf(folder)?.isDirectory()) {
      await openFolder(dirname(folder));
      if (statOf(folder)?.isDirectory() === false) await unlink(folder);
      if (!statOf(folder)) await mkdir(folder);
    }
    const mode = (statOf(folder)?.mode ?? 0o700) & 0o7777;
    if ((mode & 0o700) === 0o700) return;
    await chmod(folder, mode | 0o700);
    if (!modes.has(folder)) modes.set(folder, mode);
  }

  async function putBack(path: string, before: Entry): Promise<void> {
    if (before.type === 'folder') {
      modes.set(path, before.mode);
      return openFolder(path);
    }
    await openFolder(dirname(path));
    const temporary = join(dirname(path), `.undo-${randomBytes(6).toString('hex')}.tmp`);
    try {
      if (before.target !== undefined) await symlink(before.target, temporary);
      else if (before.hash && copies.has(before.hash, before.size)) {
        await copies.copyTo(before.hash, temporary);
        await chmod(temporary, before.mode);
        await utimes(temporary, new Date(), before.mtime / 1000);
      } else throw new Error('its copy is damaged');
      if (statOf(path)?.isDirectory()) await rm(path, { recursive: true });
      await rename(temporary, path);
    } finally {
      await rm(temporary, { force: true });
    }
  }

  async function moveBack({ path }: Change): Promise<void> {
    const source = moves.to.get(path);
    if (!source || !planned.has(source)) return;
    if (!isReal(source)) throw new Error(`it is no longer at ${source}`);
    await openFolder(dirname(source));
    await openFolder(dirname(path));
    await rename(source, path);
  }

  async function remove({ path }: Change): Promise<void> {
    const info = isReal(dirname(path)) ? statOf(path) : undefined;
    if (!info || moves.from.has(path)) return;
    await openFolder(dirname(path));
    if (!info.isDirectory()) await unlink(path);
    else if ((await readdir(path)).length === 0) await rmdir(path);
  }

  await each(steps, moveBack);
  // Removals come first: where letter case is ignored, a renamed file's two names are one file.
  await each(steps.filter(({ before }) => !before).reverse(), remove);
  await each(steps, async ({ path, before }) => (before && !moves.to.has(path) ? putBack(path, before) : undefined));
  for (const [folder, mode] of [...modes].sort(([a], [b]) => b.length - a.length)) {
    if (isReal(folder) && statOf(folder)?.isDirectory()) await chmod(folder, mode);
  }
  if (failures.length > 0)
    throw new Refusal(`${failures.length} of the changes could not be undone. The first is ${failures[0]}`);
}
