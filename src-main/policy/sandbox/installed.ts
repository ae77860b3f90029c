import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Env } from '../../config/paths.ts';
import { isInside, realPathOr } from '../../store/files.ts';
import { findProgram } from '../../store/programs.ts';
import type { Confinement } from './confinement.ts';

/** A PATH folder in one of these needs all of it. */
const MANAGERS = [
  '.pyenv',
  '.rbenv',
  '.nodenv',
  '.asdf',
  '.volta',
  '.sdkman/candidates',
  '.local/share/mise',
  '.local/share/pnpm',
];
/** What else the programs in a PATH folder need. Their parents hold logins and data. */
const COMPANIONS: Record<string, string[]> = {
  '.cargo/bin': ['.rustup'],
  '.bun/bin': ['.bun/install/global'],
  '.local/bin': [
    '.local/lib',
    '.local/pipx/venvs',
    '.local/pipx/shared',
    '.local/share/pipx/venvs',
    '.local/share/pipx/shared',
    '.local/share/uv/tools',
    '.local/share/uv/python',
  ],
};
/** Beside `bin`, these mark an installation of Node, a Python environment, conda, Homebrew, Go or Java. */
const INSTALLATION_MARKS = ['lib/node_modules', 'pyvenv.cfg', 'conda-meta', 'Cellar', 'pkg/tool', 'lib/modules'];
const PROJECT_MARKS = ['.git', '.hg', '.env', 'package.json', 'pyproject.toml', 'Cargo.toml', 'go.mod'];
const PRIVATE_PARTS = ['etc/npmrc', '.npmrc', 'pip.conf', '.condarc', 'var'];

const pathOf = (env: Env) => (env.PATH ?? '').split(':').filter(isAbsolute);
const hasAny = (folder: string, names: string[]) => names.some((name) => existsSync(join(folder, name)));

/** A program that Limpet runs outside the sandbox. The system's copy comes first, since no command can change it. */
export function findTool(name: string, env: Env): string | undefined {
  const folders = pathOf(env);
  const system = folders.filter((folder) => /^\/(usr\/)?bin$/.test(folder));
  return folders.length > 0 ? findProgram(name, { PATH: [...system, ...folders].join(':') }) : undefined;
}

/** The PATH with links followed, since the sandbox shows only where they lead. */
export const realSearchPath = (env: Env) =>
  env.PATH?.split(':')
    .map((folder) => (isAbsolute(folder) ? realPathOr(folder) : folder))
    .join(':');

/** What must show for the programs on the owner's PATH to run, and what in that must not. */
export function installedPrograms(
  env: Env,
  home: string,
  { folders, hidden }: Pick<Confinement, 'folders' | 'hidden'>,
) {
  const holdsMore = (folder: string) =>
    dirname(folder) === '/' ||
    ['.local/share', '.config'].some((each) => isInside(folder, join(home, each))) ||
    hasAny(folder, PROJECT_MARKS);

  function neededBy(folder: string): string[] {
    for (const manager of MANAGERS) {
      const start = `${folder}/`.indexOf(`/${manager}/`);
      if (start >= 0) return [join(folder.slice(0, start), manager)];
    }
    for (const [bin, companions] of Object.entries(COMPANIONS))
      if (folder.endsWith(`/${bin}`)) return [folder, ...companions.map((path) => join(folder, '../..', path))];
    const parent = dirname(folder);
    if (folder.endsWith('/node_modules/.bin')) return [parent];
    if (/^(s|conda)?bin$/.test(basename(folder)) && hasAny(parent, INSTALLATION_MARKS) && !holdsMore(parent))
      return [parent];
    return holdsMore(folder) ? [] : [folder];
  }

  const granted = (path: string) => folders.some((folder) => isInside(folder.path, path));
  const needed = pathOf(env).flatMap((typed) => {
    const real = realPathOr(typed);
    // A command could have made that link, to a folder that it wants to read.
    const suspect = real !== resolve(typed) && (granted(typed) || !/^(s?bin|shims)$/.test(basename(real)));
    return suspect ? [] : neededBy(real);
  });
  const shown = [...new Set(needed)].filter((path) => !granted(path) && !hidden.some((each) => isInside(each, path)));
  const installations = [...shown, ...pathOf(env).map((folder) => dirname(realPathOr(folder)))].filter((path) =>
    shown.some((each) => isInside(each, path)),
  );
  return {
    shown,
    hidden: [...new Set(installations)].flatMap((path) => PRIVATE_PARTS.map((part) => join(path, part))),
  };
}
