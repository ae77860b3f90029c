import { execFile } from 'node:child_process';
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
  let targets = [-pid, ...(await descendants(pid))];
  targets = targets.filter((target) => signal(target, 'SIGTERM'));
  for (let waited = 0; waited < GRACE_MS && targets.length > 0; waited += 25) {
    await sleep(25);
    targets = targets.filter((target) => signal(target, 0));
  }
  for (const target of targets) signal(target, 'SIGKILL');
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

async function descendants(root: number): Promise<number[]> {
  const { stdout } = await run('ps', ['-A', '-o', 'pid=,ppid=,pgid=']).catch(() => ({ stdout: '' }));
  const rows = stdout
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  // A set's iterator also visits what is added on the way.
  for (const member of family) {
    for (const [pid = 0, parent, group] of rows)
      if (pid > 1 && (parent === member || group === member)) family.add(pid);
  }
  family.delete(root);
  return [...family];
}
