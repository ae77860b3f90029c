import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Env, Paths } from './paths.ts';
import type { Config } from './schema.ts';

/** The secret that callers of the gateway must show, if there is one yet. */
export function findToken(config: Config, paths: Paths, env: Env): string | undefined {
  const stored = () => (existsSync(paths.token) ? readFileSync(paths.token, 'utf8').trim() : '');
  return config.gateway.auth.token || env.LIMPET_GATEWAY_TOKEN || stored() || undefined;
}

export function createToken(paths: Paths): string {
  const token = randomBytes(32).toString('base64url');
  writeFileSync(paths.token, `${token}\n`, { mode: 0o600 });
  return token;
}

/** The token is in the fragment, which a browser never sends to a server. */
export const signInLink = (port: number, token: string) =>
  `http://127.0.0.1:${port}/#token=${encodeURIComponent(token)}`;
