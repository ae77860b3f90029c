import { readlinkSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { type Env, userHome } from '../config/paths.ts';
import { codeOf, isInside } from '../store/files.ts';

const KEY_STORES = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker',
  '.netrc',
  '.npmrc',
  '.pypirc',
  '.git-credentials',
  '.password-store',
  '.limpet',
  '.openclaw',
  '.config/gcloud',
  '.config/gh',
  '.local/share/keyrings',
  '.local/share/kwalletd',
  '.mozilla',
  '.config/google-chrome',
  '.config/chromium',
  '.config/microsoft-edge',
  '.config/BraveSoftware',
  'Library/Keychains',
  'Library/Cookies',
  'Library/Application Support/Google/Chrome',
  'Library/Application Support/Firefox',
  'AppData/Roaming/Microsoft/Credentials',
  'AppData/Local/Microsoft/Credentials',
  'AppData/Roaming/Microsoft/Protect',
  'AppData/Local/Google/Chrome/User Data',
  'AppData/Local/Microsoft/Edge/User Data',
  'AppData/Roaming/Mozilla',
];
/** These show other processes' memory and environments, Limpet's keys among them. */
const KERNEL_FOLDERS = ['/proc', '/sys', '/dev'];

const START_UP_FOLDERS = [
  '.config/autostart',
  '.config/systemd',
  '.config/fish',
  '.config/git',
  '.config/environment.d',
  '.local/share/applications',
  'Library/LaunchAgents',
  'AppData/Roaming/Microsoft/Windows/Start Menu',
  'Documents/PowerShell',
  'Documents/WindowsPowerShell',
];
/** Git takes any folder with a HEAD file for a repository, and runs what its config names. */
const START_UP_FILE =
  /^(\.(bash|zsh)rc|\.(bash_|z)?(profile|login|logout)|\.bash_aliases|\.zshenv|\.xprofile|\.gitconfig|\.envrc|head)$/i;

/** Where a path leads once every link is followed, even if the file, or a link's target, does not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR', 'EACCES'].includes(codeOf(error) ?? '') || dirname(path) === path) throw error;
  }
  const folder = realPath(dirname(path));
  let target: string;
  try {
    target = readlinkSync(join(folder, basename(path)));
  } catch {
    return join(folder, basename(path));
  }
  return realPath(isAbsolute(target) ? target : `${folder}${sep}${target}`);
}

export interface PlacesOptions {
  /** Limpet's own folder. */
  home: string;
  /** Limpet's program. */
  appRoot: string;
  workspace(): string;
  /** Skill folders outside the workspace. */
  skillFolders: string[];
  env: Env;
}

export type Places = ReturnType<typeof createPlaces>;

/** What kind of place a real path is. */
export function createPlaces({ home, appRoot, workspace, skillFolders, env }: PlacesOptions) {
  const inHome = (paths: string[]) => paths.map((path) => join(userHome(env), path));
  /** Ignores letter case, as macOS and Windows do, and follows the folders' own links. */
  const inAny = (folders: string[], path: string) =>
    folders.some((folder) =>
      [folder, realPathOr(folder)].some((each) => isInside(each.toLowerCase(), path.toLowerCase())),
    );
  const inWorkspace = (path: string) => isInside(workspace(), path);
  const inSkills = (path: string) => skillFolders.some((folder) => isInside(realPathOr(folder), path));

  return {
    userHome: () => realPathOr(userHome(env)),
    inWorkspace,
    inSkills,

    isProtected(path: string): boolean {
      // The workspace is usually inside Limpet's folder. One set around that folder does not open it.
      const guarded = [home, ...inHome(KEY_STORES), ...KERNEL_FOLDERS].filter((folder) => inAny([folder], path));
      const carvedOut = (folder: string) => inWorkspace(path) && inAny([folder], dirname(workspace()));
      return !inSkills(path) && !guarded.every(carvedOut);
    },

    /** True for what the system, a shell or git would run later without asking. */
    runsLater(path: string): boolean {
      const onPath = (env.PATH ?? env.Path ?? '').split(delimiter).filter(isAbsolute);
      if (START_UP_FILE.test(basename(path)) || /(^|[\\/])\.(git|githooks|husky)[. ]*([\\/:]|$)/i.test(path))
        return true;
      const ownCode = ['out', 'node_modules', 'resources'].map((name) => resolve(appRoot, name));
      return (
        inAny([...inHome(START_UP_FOLDERS), ...ownCode], path) ||
        onPath.some((folder) => realPathOr(folder) === dirname(path))
      );
    },
  };
}

function realPathOr(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
