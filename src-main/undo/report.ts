import { isUtf8 } from 'node:buffer';
import type { Diff, TurnChanges } from '../protocol/safety.ts';
import type { Copies } from './copies.ts';
import { ancestors, type Change, createPacer, type Entry, gitFolderOf, kindOf } from './entry.ts';
import { findMoves, isUndoable } from './restore.ts';

const MAX_LISTED = 500;
const MAX_TEXT_BYTES = 2 * 1024 * 1024;

type Listed = TurnChanges['files'][number];

const isPlainFolder = ({ before, after }: Change) => !(before && after) && (before ?? after)?.type === 'folder';
const isDependencies = ({ before, after }: Change) => [before, after].every((side) => !side || side.type === 'skipped');

/** A folder that came or went is listed only if it is empty. A repository is one line, but for its config and hooks. */
export async function listChanges(changes: Change[]): Promise<Pick<TurnChanges, 'files' | 'count'>> {
  const pace = createPacer();
  const moves = findMoves(changes);
  const files = new Map<string, Listed>();
  const repositories = new Map<string, Listed>();
  for (const change of changes) {
    await pace();
    if (isDependencies(change)) continue;
    const { path } = change;
    const listed: Listed = { path, kind: kindOf(change.before, change.after), undoable: isUndoable(change, moves) };
    const git = gitFolderOf(path);
    const repository: Listed | undefined = git
      ? (repositories.get(git) ?? { ...listed, path: git, kind: path === git ? listed.kind : 'changed' })
      : undefined;
    if (repository) {
      repository.undoable &&= listed.undoable;
      repositories.set(repository.path, repository);
      if (repository.kind !== 'changed' || !/^.(config$|hooks.)/.test(path.slice(repository.path.length))) continue;
    }
    files.set(path, listed);
  }
  const plainFolders = new Set(changes.filter(isPlainFolder).map(({ path }) => path));
  for (const path of [...files.keys(), ...repositories.keys()]) {
    for (const folder of ancestors(path)) if (plainFolders.has(folder)) files.delete(folder);
    await pace();
  }
  const all = [...files.values(), ...repositories.values()];
  return { files: all.slice(0, MAX_LISTED), count: all.length };
}

export async function diffOf(change: Change | undefined, copies: Copies): Promise<Diff> {
  /** Undefined for what cannot be shown as text. */
  async function textOf(entry: Entry | undefined): Promise<string | null | undefined> {
    if (entry?.type === 'link') return `Link to ${entry.target}\n`;
    if (entry?.type !== 'file') return null;
    const bytes = entry.size <= MAX_TEXT_BYTES ? await copies.read(entry.hash) : undefined;
    return bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
  }
  const [before, after] = [await textOf(change?.before), await textOf(change?.after)];
  if (before === undefined || after === undefined) return { before: null, after: null, binary: true };
  return { before, after, binary: false };
}
