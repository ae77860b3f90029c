import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { type Env, userHome } from '../config/paths.ts';
import { codeOf, isInside, realPathOr, unpacked } from '../store/files.ts';
import { liesInSkipped } from '../undo/skipped.ts';
import { isStandingName, type Workspace } from '../workspace/workspace.ts';
import { isConfiguredHook } from './git-repository.ts';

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
const START_UP_FILES =
  '.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .xprofile .zshrc .zshenv .zprofile .zlogin .zlogout .gitconfig .envrc'.split(
    ' ',
  );
/** Git takes any folder with a HEAD file for a repository, and runs what its config names. */
const isStartUpFile = (name: string) => [...START_UP_FILES, 'head'].includes(name.toLowerCase());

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
  workspace: Pick<Workspace, 'root' | 'presentStandingFiles'>;
  /** The owner's skills outside the workspace. */
  sharedSkills: string;

  env: Env;
}

export type Places = ReturnType<typeof createPlaces>;

/** What kind of place a real path is. */
export function createPlaces({ home, appRoot, workspace, sharedSkills, env }: PlacesOptions) {
  const inHome = (paths: string[]) => paths.map((path) => join(userHome(env), path));
  /** Ignores letter case, as macOS and Windows do, and follows the folders' own links. */
  const inAny = (folders: string[], path: string) =>
    folders.some((folder) =>
      [folder, realPathOr(folder)].some((each) => isInside(each.toLowerCase(), path.toLowerCase())),
    );
  const { root } = workspace;
  const inWorkspace = (path: string) => isInside(root(), path);
  const skillFolders = () =>
    [sharedSkills, unpacked(join(appRoot, 'skills'))].filter((folder) => existsSync(folder)).map(realPathOr);
  const inSkills = (path: string) =>
    [...skillFolders(), join(realPathOr(home), basename(sharedSkills))].some((folder) => isInside(folder, path));
  const protectedPaths = () => [
    ...new Set([home, ...inHome(KEY_STORES)].flatMap((folder) => [folder, realPathOr(folder)])),
  ];
  const ownSkills = () => [join(root(), 'skills'), sharedSkills];
  const standingPaths = () =>
    [...workspace.presentStandingFiles(), ...ownSkills(), ...ownSkills().flatMap(linksIn)].map(realPathOr);
  const startUpFolders = () => [
    ...inHome(START_UP_FOLDERS),
    ...['out', 'node_modules', 'resources', 'skills'].map((name) => resolve(appRoot, name)),
  ];
  const isNote = (path: string) => inAny([join(root(), 'memory')], path) && /\.md$/i.test(path);
  const onPath = () => (env.PATH ?? env.Path ?? '').split(delimiter).filter(isAbsolute).map(realPathOr);

  /** Looked up afresh each second at most, since a snapshot asks about every file. */
  let guarded: { until: number; root: string; folders: string[]; open: string[] } | undefined;
  function isProtected(path: string): boolean {
    if (!guarded || guarded.until < performance.now()) {
      const open = [...skillFolders(), join(realPathOr(home), basename(sharedSkills))];
      guarded = {
        until: performance.now() + 1000,
        root: root(),
        open,
        folders: [...protectedPaths(), ...KERNEL_FOLDERS].map((each) => each.toLowerCase()),
      };
    }
    const { root: base, folders, open } = guarded;
    const within = (folder: string, inner: string) => inner === folder || inner.startsWith(folder + sep);
    const lower = path.toLowerCase();
    // The workspace is usually inside Limpet's folder. One set around that folder does not open it.
    const carvedOut = (folder: string) => within(base, path) && within(folder, dirname(base).toLowerCase());
    return (
      folders.some((folder) => within(folder, lower) && !carvedOut(folder)) &&
      !open.some((folder) => within(folder, path))
    );
  }

  return {
    inWorkspace,
    inSkills,
    skillFolders,
    protectedPaths,
    standingPaths,

    /** The home folder, anything around it, or a whole disk. */
    isTooWide: (path: string) => isInside(path, realPathOr(userHome(env))) || dirname(path) === path,
    holdsWorkspace: (path: string) => isInside(path, root()),
    holdsProtected: (path: string) => protectedPaths().some((each) => isInside(path.toLowerCase(), each.toLowerCase())),

    isProtected,

    /** Persona files, MEMORY.md, HEARTBEAT.md and skills, whether or not they exist yet. */
    isStanding: (path: string) =>
      (dirname(path) === root() && isStandingName(basename(path))) ||
      inAny([...standingPaths(), join(realPathOr(home), basename(sharedSkills))], path),

    isNote,
    isMemory: (path: string) => isNote(path) || path.toLowerCase() === join(root(), 'memory.md').toLowerCase(),

    /** For what is outside text by where it lies. A message too long for the model is kept as message.txt. */
    outsideOrigin(path: string): string | undefined {
      if (inAny([join(root(), 'attachments')], path))
        return /^message( \(\d+\))?\.txt$/.test(basename(path)) ? undefined : 'an attached file';
      // What is written there is not followed, and most of it was downloaded.
      if (liesInSkipped(path) && !inAny([join(root(), '.overflow')], path)) return 'an installed package';
      return inAny(inHome(['Downloads']), path) ? 'a downloaded file' : undefined;
    },
    outsideOriginNamedIn: (command: string) =>
      /\bDownloads\b/.test(command)
        ? 'a downloaded file'
        : /\battachments\b/.test(command)
          ? 'an attached file'
          : /\b(cat|head|tail|less|grep|sed)\b.*(node_modules|\.venv|__pycache__)/.test(command)
            ? 'an installed package'
            : undefined,

    /** True for what the system, a shell or git would run later without asking. */
    runsLater(path: string): boolean {
      if (isStartUpFile(basename(path)) || /(^|[\\/])\.(git|githooks|husky)[. ]*([\\/:]|$)/i.test(path)) return true;
      const inBareRepository = /[\\/](config|hooks([\\/][^\\/]+)?)$/.exec(path);
      if (inBareRepository && existsSync(join(path.slice(0, inBareRepository.index), 'HEAD'))) return true;
      return isConfiguredHook(path) || inAny(startUpFolders(), path) || onPath().includes(dirname(path));
    },

    /** Those of the system's and the shell's that lie in this folder. */
    runLaterIn: (folder: string) =>
      [...startUpFolders().map(realPathOr), ...onPath(), ...inHome(START_UP_FILES).map(realPathOr)].filter((path) =>
        isInside(folder, path),
      ),
  };
}

function linksIn(folder: string): string[] {
  const entries =
    existsSync(join(folder, '.')) && statSync(folder).isDirectory() ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
}
