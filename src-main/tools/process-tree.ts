import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const GRACE_MS = 1000;
const run = promisify(execFile);

/** Ends a process that leads its own group, and everything that it started. */
export async function killTree(pid: number): Promise<void> {
  if (process.platform === 'win32') {
    await run('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true }).catch(() => {});
    return;
  }
  // Some children, such as `timeout`, leave the group.
  let targets = [-pid, ...(await familyOf([pid]))].filter((target) => signal(target, 'SIGTERM'));
  for (let waited = 0; waited < GRACE_MS && targets.length > 0; waited += 25) {
    await sleep(25);
    targets = targets.filter((target) => signal(target, 0));
  }
  for (const target of targets) signal(target, 'SIGKILL');
}

/** Holds these processes and all that they started still, until the returned function is called. */
export async function pauseTrees(roots: number[]): Promise<() => void> {
  const paused = new Set<number>();
  // One may have forked between the look and the signal.
  for (let fresh = roots; fresh.length > 0; fresh = (await familyOf(roots)).filter((pid) => !paused.has(pid))) {
    for (const pid of fresh) {
      signal(pid, 'SIGSTOP');
      paused.add(pid);
    }
  }
  return () => {
    for (const pid of paused) signal(pid, 'SIGCONT');
  };
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** Each process as its id, its parent's and its group's. Slim Linux systems have no `ps`. */
async function processes(): Promise<number[][]> {
  if (process.platform !== 'linux') {
    const { stdout } = await run('ps', ['-A', '-o', 'pid=,ppid=,pgid=']).catch(() => ({ stdout: '' }));
    return stdout
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/).map(Number));
  }
  return readdirSync('/proc')
    .filter(Number)
    .map((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
        return [pid, ...stat.slice(stat.lastIndexOf(') ')).split(' ').slice(2, 4)].map(Number);
      } catch {
        return [];
      }
    });
}

async function familyOf(roots: number[]): Promise<number[]> {
  const rows = await processes();
  const family = new Set(roots);
  // A set's iterator also visits what is added on the way.
  for (const member of family) {
    for (const [pid = 0, parent, group] of rows)
      if (pid > 1 && (parent === member || group === member)) family.add(pid);
  }
  return [...family];
}
