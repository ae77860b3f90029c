import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import type { Env } from '../config/paths.ts';
import { messageOf, Refusal } from '../protocol/frames.ts';
import type { Skill } from '../protocol/shapes.ts';
import { decodeText, fingerprint, isInside, writeAtomically } from '../store/files.ts';
import { findProgram } from '../store/programs.ts';
import { type Needs, type ParsedSkill, parseSkill } from './parse.ts';

const MAX_DEPTH = 6;
const MAX_BYTES = 256_000;

export interface SkillRoot {
  source: Skill['source'];
  folder: string;
}

export interface FoundSkill extends Skill {
  forModel: boolean;
}

export interface LibraryOptions {
  /** Highest precedence first. */
  roots(): SkillRoot[];
  env: Env;
  /** A link must not pull a protected file into the prompt. */
  isProtected(realPath: string): boolean;
  onChange(): void;
}

export type SkillLibrary = ReturnType<typeof openSkills>;

export function openSkills({ roots, env, isProtected, onChange }: LibraryOptions) {
  const parsed = new Map<string, { fingerprint: string | undefined; skill: ParsedSkill }>();
  let found: FoundSkill[] | undefined;
  let watching: { folders: string; watcher: FSWatcher } | undefined;

  function parse(filePath: string): ParsedSkill {
    const now = fingerprint(filePath);
    const known = parsed.get(filePath);
    if (known && known.fingerprint === now) return known.skill;
    if (!now || isProtected(realpathSync.native(filePath)))
      throw new Error('It is not an ordinary file, or links to a protected one.');
    if (statSync(filePath).size > MAX_BYTES) throw new Error('It is over 256 KB. Move the detail to files beside it.');
    const skill = parseSkill(decodeText(readFileSync(filePath), 'It'), basename(dirname(filePath)));
    parsed.set(filePath, { fingerprint: now, skill });
    return skill;
  }

  function scan(): FoundSkill[] {
    const winners = new Map<string, string>();
    return roots().flatMap(({ source, folder }) =>
      skillFiles(folder).map((filePath) => {
        try {
          const { needs, ...skill } = parse(filePath);
          const winner = winners.get(skill.name);
          if (!winner) winners.set(skill.name, filePath);
          const error = winner ? `A skill of the same name comes first: ${winner}` : unmet(needs, env);
          return { ...skill, source, filePath, eligible: !error, error };
        } catch (error) {
          return {
            name: basename(dirname(filePath)),
            description: '',
            forModel: false,
            source,
            filePath,
            eligible: false,
            error: messageOf(error),
          };
        }
      }),
    );
  }

  /** Watches only the way to each SKILL.md: a skill's folder can hold a whole virtualenv. */
  function follow(): void {
    const folders = roots()
      .filter(({ source }) => source !== 'bundled')
      .map(({ folder }) => folder);
    if (watching?.folders === folders.join()) return;
    void watching?.watcher.close();
    const parents = folders.map(dirname);
    const ignored = (given: string): boolean => {
      const path = resolve(given);
      if (parents.includes(path) || folders.includes(path)) return false;
      if (!folders.some((folder) => isInside(folder, path))) return true;
      return !isSkillFile(basename(path)) && (isSkipped(basename(path)) || skillFileIn(dirname(path)) !== undefined);
    };
    const watcher = watch(parents, { ignoreInitial: true, depth: MAX_DEPTH + 1, ignored });
    watcher
      .on('all', forget)
      .on('ready', forget)
      .on('error', () => {});
    watching = { folders: folders.join(), watcher };
    found = undefined;
  }

  function forget(): void {
    if (!found) return;
    found = undefined;
    onChange();
  }

  return {
    /** Every skill found, broken and shadowed ones too. The same array until something changes. */
    all(): FoundSkill[] {
      follow();
      found ??= scan();
      return found;
    },

    /** Looks again now, for what no watcher reports: a program installed, a variable set. */
    rescan(): FoundSkill[] {
      follow();
      found = scan();
      return found;
    },

    async create(name: string, description: string): Promise<string> {
      const folder = join(roots()[0]?.folder ?? '', name);
      if (existsSync(folder)) throw new Refusal(`There is already a skill folder called ${name}.`);
      const path = join(folder, 'SKILL.md');
      await writeAtomically(
        path,
        `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n# ${name}\n\n`,
      );
      forget();
      return path;
    },

    close: async () => watching?.watcher.close(),
  };
}

const isSkillFile = (name: string) => name.toLowerCase() === 'skill.md';
const isSkipped = (name: string) => name.startsWith('.') || name === 'node_modules';
const skillFileIn = (folder: string) =>
  ['SKILL.md', 'skill.md', 'Skill.md'].find((name) => existsSync(join(folder, name)));

function skillFiles(folder: string, depth = 0, visited = new Set<string>()): string[] {
  let names: string[];
  try {
    const real = realpathSync(folder);
    if (visited.has(real)) return [];
    visited.add(real);
    names = readdirSync(folder).sort();
  } catch {
    return [];
  }
  const own = names.find(isSkillFile);
  if (own && depth > 0) return [join(folder, own)];
  const below = depth < MAX_DEPTH ? names.filter((name) => !isSkipped(name)) : [];
  return [
    ...(own ? [join(folder, own)] : []),
    ...below.flatMap((name) => skillFiles(join(folder, name), depth + 1, visited)),
  ];
}

function unmet({ os, always, requires }: Needs, env: Env): string | undefined {
  if (os.length > 0 && !os.includes(process.platform)) return `It works only on ${os.join(', ')}.`;
  if (always) return undefined;
  const installed = (name: string) => findProgram(name, env) !== undefined;
  const missing = requires.bins.filter((name) => !installed(name));
  if (missing.length > 0) return `Install ${missing.join(' and ')} to use it.`;
  if (requires.anyBins.length > 0 && !requires.anyBins.some(installed))
    return `Install ${requires.anyBins.join(' or ')} to use it.`;
  const unset = requires.env.filter((name) => !env[name]);
  return unset.length > 0 ? `It needs the environment variable ${unset.join(' and ')}.` : undefined;
}
