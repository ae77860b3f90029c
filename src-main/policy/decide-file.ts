import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { textOrEmpty } from '../store/files.ts';
import { liesInSkipped } from '../undo/skipped.ts';
import { allow, type Circumstances, closed, deny, mayChange, mayRead, NO_UNDO, type Verdict } from './circumstances.ts';
import { changedBy, type Effect, subjectOf } from './effect.ts';
import { onlyAppendsQuotes } from './owner-words.ts';
import type { Rule } from './rules.ts';

type FileEffect = Extract<Effect, { path: string }>;

const VERBS = { read: 'Read', write: 'Change', move: 'Move', delete: 'Delete' };
const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

export async function decideFile(effect: FileEffect, at: Circumstances): Promise<Verdict> {
  const { places } = at;
  const write = effect.kind !== 'read';
  const paths = write ? changedBy(effect) : [effect.path];
  const guarded = paths.find(
    (path) => places.isProtected(path) || (write && (places.holdsProtected(path) || places.holdsWorkspace(path))),
  );
  if (guarded) return closed(guarded);

  const question = {
    kind: write ? ('write' as const) : ('read' as const),
    command: subjectOf(effect),
    detail: effect.kind === 'write' ? effect.preview : undefined,
  };
  // A dependency folder is not watched, so it may hold a repository with hooks.
  const unwatched = effect.kind === 'move' && liesInSkipped(effect.path) && !liesInSkipped(effect.to);
  if (unwatched || (write && paths.some((path) => places.runsLater(path) || places.runLaterIn(path).length > 0))) {
    return { answer: 'ask', question: { ...question, title: 'Change a file that can run later?' } };
  }
  if (write && paths.some(places.isStanding)) {
    const verdict = await decideStanding(effect, at);
    if (verdict) return verdict;
  }

  const outside = paths.filter((path) => !(write ? mayChange(path, at) || places.isStanding(path) : mayRead(path, at)));
  if (outside.length === 0)
    return allow(paths.every(places.inWorkspace) ? 'It is in the workspace.' : 'You allowed this folder.');
  // One click never hands over the whole home folder, or anything around it.
  const grantable = outside.map((path) =>
    [effect.kind === 'read' && isFolder(path) ? path : dirname(path), path].find((place) => !places.isTooWide(place)),
  );
  const folders = grantable.every((path) => path !== undefined) ? [...new Set(grantable)] : undefined;
  const always = folders?.map((path): Rule => ({ kind: 'path', path, write }));
  const undoable = !write || (await Promise.all((folders ?? []).filter(isFolder).map(at.canUndo))).every(Boolean);
  return {
    answer: 'ask',
    question: {
      ...question,
      title: `${VERBS[effect.kind]} this outside the workspace?`,
      touches: undoable ? undefined : [NO_UNDO],
    },
    always,
  };
}

/** Standing instructions shape every later chat, so outside text reaches them only through the owner. */
async function decideStanding(effect: FileEffect, at: Circumstances): Promise<Verdict | undefined> {
  if (effect.kind === 'move') {
    const carriesOutsideText = at.exposed || at.isOutsideText(effect.path);
    return carriesOutsideText
      ? deny('After outside text, standing instructions change only by write, edit or delete, which the owner reviews.')
      : undefined;
  }
  if (!at.exposed) return undefined;
  if (effect.kind !== 'write') {
    if (!isFolder(effect.path)) return { answer: 'propose', path: effect.path, content: null };
    return {
      answer: 'ask',
      question: { kind: 'write', title: 'Delete these standing instructions?', command: effect.path },
    };
  }
  const content = await effect.content();
  const remembers =
    /[\\/](memory|user)\.md$/i.test(effect.path) &&
    onlyAppendsQuotes(textOrEmpty(effect.path), content, at.ownerWords());
  return remembers ? allow('It only adds your own words.') : { answer: 'propose', path: effect.path, content };
}
