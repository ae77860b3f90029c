import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { userInfo } from 'node:os';
import { messageOf } from '../protocol/frames.ts';

const TIMEOUT_MS = 5000;

/** What describes the probing shell itself, and the home, which has been chosen by now. */
const NOT_ADOPTED = new Set(['_', 'PWD', 'OLDPWD', 'SHLVL', 'TERM', 'LIMPET_HOME']);

/** Windows gives every program the whole environment, and so does a terminal. Login managers leave these two TERMs. */
export const needsLoginShell = (env: NodeJS.ProcessEnv, platform: NodeJS.Platform) =>
  platform !== 'win32' && (!env.TERM || env.TERM === 'dumb' || env.TERM === 'linux');

/**
 * An app started from Finder or a launcher has a bare PATH. This puts the login shell's PATH in front of it, and adds
 * the variables that are missing. It never rejects: if the shell fails, it resolves to a line for the log.
 */
export async function adoptLoginShellEnv(
  env: NodeJS.ProcessEnv,
  platform: NodeJS.Platform,
  timeoutMs = TIMEOUT_MS,
): Promise<string | undefined> {
  if (!needsLoginShell(env, platform)) return undefined;
  try {
    const found = await askLoginShell(env, timeoutMs);
    const folders = [found.get('PATH'), env.PATH].flatMap((path) => path?.split(':') ?? []);
    env.PATH = [...new Set(folders.filter(Boolean))].join(':');
    for (const [name, value] of found) if (!NOT_ADOPTED.has(name)) env[name] ??= value;
    return undefined;
  } catch (error) {
    return `Could not read PATH from the login shell, so some programs may not be found: ${messageOf(error)}`;
  }
}

function askLoginShell(env: NodeJS.ProcessEnv, timeoutMs: number): Promise<Map<string, string>> {
  const shell = env.SHELL || userInfo().shell || '/bin/sh';
  // Start-up files print greetings, so the answer is fenced.
  const fence = randomUUID();
  // csh takes -l only as its sole flag.
  const flags = shell.endsWith('csh') ? ['-i', '-c'] : ['-i', '-l', '-c'];
  const child = spawn(shell, [...flags, `printf ${fence}; /usr/bin/env -0; printf ${fence}`], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });

  const kill = () => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has just ended.
    }
  };
  process.once('exit', kill);
  let timer: NodeJS.Timeout;

  return new Promise<Map<string, string>>((resolve, reject) => {
    timer = setTimeout(() => {
      kill();
      reject(new Error(`${shell} did not answer within ${timeoutMs / 1000} seconds.`));
    }, timeoutMs);
    let output = '';
    // The end of the output is not awaited: an agent that the profile started may hold it open.
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      output += chunk;
      const [, listing, after] = output.split(fence);
      if (listing !== undefined && after !== undefined) resolve(parseListing(listing));
    });
    child.on('error', reject);
    child.on('close', () => reject(new Error(`${shell} ended without an answer.`)));
  }).finally(() => {
    clearTimeout(timer);
    process.off('exit', kill);
    child.stdout.destroy();
  });
}

function parseListing(listing: string): Map<string, string> {
  const variables = new Map<string, string>();
  for (const entry of listing.split('\0')) {
    const equals = entry.indexOf('=');
    if (equals > 0) variables.set(entry.slice(0, equals), entry.slice(equals + 1));
  }
  return variables;
}
