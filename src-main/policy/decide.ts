import { statSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Env } from '../config/paths.ts';
import type { ApprovalRequest } from '../protocol/shapes.ts';
import { isInside } from '../store/files.ts';
import type { Effect } from './effect.ts';
import type { Places } from './places.ts';
import { fixedPrograms } from './programs.ts';
import type { Rule } from './rules.ts';

export type Question = Omit<ApprovalRequest, 'sessionKey' | 'toolCallId' | 'always'>;

export type Verdict =
  | { answer: 'allow' }
  | { answer: 'deny'; reason: string }
  /** `rule` is what "Always" would save, where it is on offer. */
  | { answer: 'ask'; question: Question; rule?: Rule | undefined };

export interface Circumstances {
  places: Places;
  rules: Rule[];
  env: Env;
}

const ALLOW: Verdict = { answer: 'allow' };

/** The one decision on every tool call. It assumes that the model has been talked into anything. */
export function decide(effect: Effect, circumstances: Circumstances): Verdict {
  switch (effect.kind) {
    case 'none':
      return ALLOW;
    case 'read':
    case 'write':
      return decideFile(effect, circumstances);
    case 'command':
      return decideCommand(effect, circumstances);
    case 'other':
      return { answer: 'ask', question: { kind: 'other', title: 'Allow this?', command: effect.summary } };
  }
}

function decideFile(effect: Extract<Effect, { path: string }>, { places, rules }: Circumstances): Verdict {
  const { kind, path } = effect;
  const write = kind === 'write';
  if (places.isProtected(path))
    return { answer: 'deny', reason: `${path} may hold keys or Limpet's own settings, and is closed to tools.` };
  const ask = (title: string, rule?: Rule): Verdict => ({
    answer: 'ask',
    question: { kind, title, command: path, ...(effect.kind === 'write' && { detail: effect.preview }) },
    rule,
  });
  if (write && places.runsLater(path)) return ask('Change a file that can run later?');
  if (
    write ? mayChange(path, places, rules) : places.inWorkspace(path) || places.inSkills(path) || isGranted(path, rules)
  )
    return ALLOW;

  const folder = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
  // One click never hands over the whole home folder, or anything around it.
  const tooWide = (place: string) => isInside(place, places.userHome()) || dirname(place) === place;
  const granted = [folder, path].find((place) => !tooWide(place));
  return ask(
    `${write ? 'Change' : 'Read'} this outside the workspace?`,
    granted ? { kind: 'path', path: granted, write } : undefined,
  );
}

const isGranted = (path: string, rules: Rule[]) =>
  rules.some((rule) => rule.kind === 'path' && isInside(rule.path, path));

const mayChange = (path: string, places: Places, rules: Rule[]) =>
  places.inWorkspace(path) ||
  isGranted(
    path,
    rules.filter((rule) => rule.kind === 'path' && rule.write),
  );

function decideCommand(
  { command, cwd, env }: Extract<Effect, { kind: 'command' }>,
  { places, rules, env: inherited }: Circumstances,
): Verdict {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const programs = variables.length === 0 ? fixedPrograms(command, cwd, inherited) : undefined;
  const trusted = programs && !programs.some((program) => isAbsolute(program) && mayChange(program, places, rules));
  const rule: Rule | undefined = trusted ? { kind: 'exact-command', command, cwd, programs } : undefined;
  if (rule && rules.some((saved) => isDeepStrictEqual(saved, rule))) return ALLOW;
  const detail = variables.length > 0 ? `With these variables:\n${variables.join('\n')}` : undefined;
  return { answer: 'ask', question: { kind: 'command', title: 'Run this command?', command, cwd, detail }, rule };
}
