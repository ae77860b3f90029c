import { execFile } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

const DAY_MS = 86_400_000;
const TEMP_LIFE_MS = 7 * DAY_MS;

/** Unlike Node's `rm`, the system's is not led astray by a command that swaps a folder for a link meanwhile. */
async function remove(path: string): Promise<void> {
  if (!existsSync(path)) return;
  const script = 'rm -rf "$1" || { chmod -R u+rwX "$1"; rm -rf "$1"; }';
  await promisify(execFile)('/bin/sh', ['-c', script, 'sh', path], { env: { PATH: '/usr/bin:/bin' } });
}

function checked(sessionId: string): string {
  if (!/^[\w-]{1,64}$/.test(sessionId)) throw new Error(`“${sessionId}” is not a chat's id.`);
  return sessionId;
}

export type Scratch = ReturnType<typeof createScratch>;

/** The sandbox's own folders. Commands write in `temp` and `caches`, so nothing in those is trusted. */
export function createScratch(folder: string) {
  const inUse = new Set<{ temp: string }>();
  let sweeping: Promise<unknown> = Promise.resolve();
  let sweptAt = 0;

  function ensure(...names: string[]): string {
    const path = join(folder, ...names);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    // A command may have locked the next one out.
    chmodSync(path, 0o700);
    return realpathSync(path);
  }

  function sweep(): void {
    const within = (name: string) => readdirSync(ensure(name)).map((each) => join(ensure(name), each));
    const leftByCrash = sweptAt ? [] : within('run');
    sweptAt = Date.now();
    const expired = within('temp').filter(
      (path) => statSync(path).mtimeMs < sweptAt - TEMP_LIFE_MS && ![...inUse].some(({ temp }) => temp === path),
    );
    sweeping = Promise.allSettled([...leftByCrash, ...expired].map(remove));
  }

  return {
    root: () => ensure(),
    cache: (name: string) => ensure('caches', name),

    /** A chat's temp folder, and a new folder for what one command is given to read. */
    open(sessionId: string) {
      const use = { temp: ensure('temp', checked(sessionId)) };
      utimesSync(use.temp, new Date(), new Date());
      inUse.add(use);
      if (Date.now() - sweptAt > DAY_MS) sweep();
      return { temp: use.temp, run: mkdtempSync(`${ensure('run')}/`), done: () => inUse.delete(use) };
    },

    forget: async (sessionId: string) => remove(join(folder, 'temp', checked(sessionId))),
    settled: () => sweeping,
  };
}
