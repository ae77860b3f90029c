import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../config/paths.ts';
import { attempt, isInside } from '../../store/files.ts';
import type { Backend, Job } from './backend.ts';
import { openBridges } from './bridges.ts';
import { findTool, installedPrograms, realSearchPath } from './installed.ts';
import { planMounts } from './mounts.ts';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/nix/store', '/gnu/store'];
/** Programs count processors by this. */
const PROCESSORS = '/sys/devices/system/cpu';
const ISOLATION = ['--unshare-all', '--unshare-user', '--new-session', '--die-with-parent', '--cap-drop', 'ALL'];
const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin';
const RESCAN_MS = 60_000;
/** Linux's flag for a descriptor that only names a file. Node does not list it. */
const O_PATH = 0o10000000;

/** What not everyone may read. Root owns these, so dropping its capabilities does not close them. */
function privateFiles(folder: string): string[] {
  return (attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    const mode = entry.isSymbolicLink() ? undefined : attempt(() => lstatSync(path).mode);
    if (mode === undefined) return [];
    if (!(mode & constants.S_IROTH)) return [path];
    return entry.isDirectory() ? privateFiles(path) : [];
  });
}

/** Another command may swap a path for a link at any moment. It cannot change what a descriptor names. */
function openExactly(path: string, { defer }: Job): number {
  const descriptor = openSync(path, O_PATH | constants.O_NOFOLLOW);
  defer(() => closeSync(descriptor));
  if (fstatSync(descriptor).isSymbolicLink() || readlinkSync(`/proc/self/fd/${descriptor}`) !== path)
    throw new Error(`${path} changed while the sandbox was being set up. Try again.`);
  return descriptor;
}

export function explainBubblewrap(output: string, appArmorRestricts: boolean): string {
  if (/unknown option/i.test(output)) return 'This bubblewrap is too old. Update it to 0.10 or later.';
  if (appArmorRestricts)
    return (
      'AppArmor keeps bubblewrap from making user namespaces, as it does on Ubuntu 24.04. Allow it: ' +
      'sudo apt install apparmor-profiles && sudo ln -s /usr/share/apparmor/extra-profiles/bwrap-userns-restrict ' +
      '/etc/apparmor.d/ && sudo systemctl reload apparmor'
    );
  if (!/namespace|not permitted|permission denied/i.test(output)) return `bubblewrap failed (${output}).`;
  return (
    `This system does not allow user namespaces (${output}). In Docker, start the container with --security-opt for ` +
    'seccomp=unconfined, apparmor=unconfined and systempaths=unconfined. Elsewhere, raise the sysctl user.max_user_namespaces.'
  );
}

export function bubblewrap(env: Env): Backend {
  let etc = { at: 0, hidden: [] as string[] };

  async function launch(job: Job) {
    const { confinement, home } = job;
    const file = findTool('bwrap', env);
    if (!file)
      throw new Error(
        'bubblewrap is not installed. Install it and socat, such as with: sudo apt install bubblewrap socat',
      );
    if (confinement.folders.some(({ path, write }) => write && isInside(path, file)))
      throw new Error(`Commands could replace ${file}, so it cannot confine them. Install the system's bubblewrap.`);
    if (Date.now() - etc.at > RESCAN_MS) etc = { at: Date.now(), hidden: privateFiles('/etc') };

    const inside = await openBridges(job);
    const programs = installedPrograms(env, home, confinement);
    const mounts = planMounts(job, [...SYSTEM, ...programs.shown], [...programs.hidden, ...etc.hidden]);
    const args = [...ISOLATION, '--proc', '/proc', '--dev', '/dev', '--symlink', '/tmp', '/var/tmp'];
    args.push('--ro-bind-try', PROCESSORS, PROCESSORS);
    for (const path of SYSTEM) {
      const target = attempt(() => readlinkSync(path));
      if (target) args.push('--symlink', target, path);
    }
    const descriptors: number[] = [];
    for (const { path, kind, source = path, isFolder } of mounts) {
      if (kind === 'blank' || kind === 'hide') {
        args.push(...(isFolder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path]));
      } else {
        args.push(kind === 'read' ? '--ro-bind-fd' : '--bind-fd', String(3 + descriptors.length), path);
        descriptors.push(openExactly(source, job));
      }
    }
    // A write to these should fail, not seem to work and then vanish.
    const empty = mounts.filter(({ kind, path, isFolder }) => isFolder && /hide|blank/.test(kind) && path !== home);
    for (const path of [...empty.map((mount) => mount.path), '/']) args.push('--remount-ro', path);
    // Root needs no capability to change the kernel's settings in /proc/sys.
    if (process.getuid?.() === 0) args.push('--remount-ro', '/proc');

    const PATH = realSearchPath(confinement.env) ?? SYSTEM_PATH;
    const script = job.writeScript(inside, { ...confinement.env, PATH });
    args.push('--setenv', 'PATH', `${SYSTEM_PATH}:${realSearchPath(env)}`, '--chdir', '/', '/bin/sh', script);
    return { file, args, env: {}, descriptors };
  }

  const restriction = () => readFileSync('/proc/sys/kernel/apparmor_restrict_unprivileged_userns', 'utf8').trim();
  return { name: 'bubblewrap', launch, explain: (output) => explainBubblewrap(output, attempt(restriction) === '1') };
}
