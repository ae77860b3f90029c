import { readFileSync, statSync } from 'node:fs';
import { closest, distance } from 'fastest-levenshtein';
import JSON5 from 'json5';
import type { z } from 'zod';
import { messageOf } from '../protocol/frames.ts';
import type { Problem } from '../protocol/shapes.ts';
import { decodeText } from '../store/files.ts';
import { leaves, outlineAt, valueAt } from './outline.ts';
import type { Env } from './paths.ts';
import { Config } from './schema.ts';

const MAX_BYTES = 1024 * 1024;

type Path = PropertyKey[];

interface Mistake {
  path: Path;
  message: string;
  /** A key that looks like none of ours changes nothing else by being there. */
  harmless?: boolean;
}

export interface ParsedConfig {
  config: Config;
  problems: Problem[];
  /** Providers that are switched off by a mistake in their settings, with that mistake. */
  brokenProviders: Map<string, string>;
}

export function readConfigText(path: string): string {
  const info = statSync(path, { throwIfNoEntry: false });
  if (!info) return '';
  if (info.size > MAX_BYTES) throw new Error('limpet.json is over 1 MB.');
  return decodeText(readFileSync(path), 'limpet.json');
}

export const holdsNoSettings = (text: string) => text.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, '').trim() === '';

/** Throws if the text is not JSON5. Any other mistake costs only its own key, or its own provider. */
export function parseConfig(text: string, env: Env): ParsedConfig {
  const unsetVariables: Mistake[] = [];
  const tree = expandVariables(parseTree(text), [], env, unsetVariables);
  const problems: Problem[] = [];
  const brokenProviders = new Map<string, string>();

  let toolsInDoubt = false;

  function discard({ path, message, harmless }: Mistake): void {
    const [first, second, provider] = path;
    // Half a provider is worse than none: its key could go to the wrong address.
    const breaksProvider = first === 'models' && second === 'providers' && provider !== undefined && !harmless;
    const firstIndex = path.findIndex((step) => typeof step === 'number');
    const gone = breaksProvider ? path.slice(0, 3) : harmless || firstIndex < 0 ? path : path.slice(0, firstIndex);
    const key = dotted(path);
    const limitsTools = first === 'tools' && second !== 'web' && !harmless;
    toolsInDoubt ||= limitsTools;
    const effect = breaksProvider
      ? `The provider ${String(provider)} is off until this is mended.`
      : `${gone.length < path.length ? 'The whole list' : 'It'} is ignored.`;
    problems.push({
      key,
      message: `${key}: ${message} ${effect}${limitsTools ? ' Until then, every tool asks.' : ''}`,
    });
    if (breaksProvider) brokenProviders.set(String(provider), `${key}: ${message}`);
    const parent = valueAt(tree, gone.slice(0, -1));
    if (parent) Reflect.deleteProperty(parent, gone.at(-1) ?? '');
  }

  unsetVariables.forEach(discard);
  for (;;) {
    const result = Config.safeParse(tree);
    if (result.success) {
      // A mistake in what limits the tools must not lift the limit.
      if (toolsInDoubt) result.data.tools.askEveryTime = true;
      return { config: result.data, problems, brokenProviders };
    }
    // A model given as a bare string is checked as `primary`, a key that is not in the tree.
    const mistakes = result.error.issues.flatMap((issue) => explain(issue, tree));
    for (const mistake of mistakes) {
      const inString = typeof valueAt(tree, mistake.path.slice(0, -1)) === 'string';
      discard(inString ? { ...mistake, path: mistake.path.slice(0, -1) } : mistake);
    }
  }
}

function parseTree(text: string): unknown {
  if (holdsNoSettings(text)) return {};
  let tree: unknown;
  try {
    tree = JSON5.parse(text);
  } catch (error) {
    const where = messageOf(error)
      .replace('JSON5: ', '')
      .replace(/at (\d+):(\d+)/, 'at line $1, column $2');
    throw new Error(`limpet.json has a syntax error: ${where}. Look for a missing comma, quote or brace there.`);
  }
  if (typeof tree !== 'object' || tree === null || Array.isArray(tree))
    throw new Error('limpet.json must hold one object, in { }.');
  return tree;
}

function expandVariables(value: unknown, path: Path, env: Env, unset: Mistake[]): unknown {
  if (Array.isArray(value)) return value.map((item, index) => expandVariables(item, [...path, index], env, unset));
  if (typeof value === 'object' && value !== null) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, expandVariables(item, [...path, key], env, unset)]),
    );
  }
  if (typeof value !== 'string') return value;
  return value.replace(/\$\{([A-Z_][A-Z0-9_]*)\}/g, (whole, name: string) => {
    if (!env[name]) unset.push({ path, message: `the environment variable ${name} is not set.` });
    return env[name] ?? whole;
  });
}

const dotted = (path: Path) =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
    .join('')
    .slice(1);

function nearest(word: string, known: string[]): string | undefined {
  const lower = known.map((name) => name.toLowerCase());
  const match = lower.length > 0 ? closest(word.toLowerCase(), lower) : undefined;
  if (match === undefined || distance(word.toLowerCase(), match) > Math.min(2, word.length / 2)) return undefined;
  return known[lower.indexOf(match)];
}

function explain(issue: z.core.$ZodIssue, tree: unknown): Mistake[] {
  const { path } = issue;
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => explainKey(path, key));
  const given = valueAt(tree, path);
  if (issue.code === 'invalid_value') {
    const options = issue.values.map(String);
    const guess = nearest(String(given), options);
    return [{ path, message: guess ? `did you mean "${guess}"?` : `expected one of ${options.join(', ')}.` }];
  }
  const quoted = issue.code === 'invalid_type' && typeof given === 'string' && /^(\d+|true|false)$/.test(given);
  const message = issue.message.replace(/^Invalid input: /, '').replace(/^Too (big|small): /, '');
  return [{ path, message: `${message}.${quoted ? ' Remove the quotes around it.' : ''}` }];
}

function explainKey(parent: Path, key: string): Mistake {
  const path = [...parent, key];
  const sibling = nearest(key, Object.keys(outlineAt(parent)?.properties ?? {}));
  if (sibling) return { path, message: `did you mean "${sibling}"?` };
  const elsewhere = leaves()
    .filter(([name]) => `.${name}.`.includes(`.${key}.`))
    .map(([name]) => name);
  const hint = elsewhere.length > 0 && elsewhere.length < 3 ? ` Did you mean ${elsewhere[0]}?` : '';
  return { path, message: `Limpet has no such setting.${hint}`, harmless: true };
}
