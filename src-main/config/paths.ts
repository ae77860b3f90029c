import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export type Env = Record<string, string | undefined>;

export const userHome = (env: Env) => (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();

/** Resolves a path as a person would type it, `~` included. */
export const resolveTyped = (path: string, from: string, env: Env) =>
  resolve(
    from,
    path.replace(/^~(?=$|[\\/])/, () => userHome(env)),
  );

export const limpetHome = (env: Env) => resolveTyped(env.LIMPET_HOME || '~/.limpet', '.', env);

export type Paths = ReturnType<typeof pathsIn>;

export const pathsIn = (home: string) => ({
  home,
  config: join(home, 'limpet.json'),
  token: join(home, 'gateway.token'),
  lock: join(home, 'gateway.lock'),
  secrets: join(home, 'secrets.json'),
  state: join(home, 'state.sqlite'),
  sandbox: join(home, 'sandbox'),
  undo: join(home, 'undo'),
  probe: join(home, 'read-probe'),
  logs: join(home, 'logs'),
  skills: join(home, 'skills'),
  sessions: join(home, 'agents', 'main', 'sessions'),
});
