import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import type { Config } from '../config/schema.ts';

const hash = (text: string) => createHash('sha256').update(text).digest();

export const isToken = (given: string | undefined, token: string) =>
  given !== undefined && timingSafeEqual(hash(given), hash(token));

/**
 * Keeps web pages out, with or without the token. The Host check stops a page whose own name has been pointed at this
 * computer, and the Origin check stops any page but ours. Returns why a request is refused.
 */
export function foreignPage(
  { host = '', origin }: IncomingHttpHeaders,
  { bind, controlUi }: Config['gateway'],
): string | undefined {
  const allowed = controlUi.allowedOrigins.map((address) => new URL(address));
  const name = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/i.exec(host)?.slice(1).join('').toLowerCase() ?? '';
  const ownNames = bind === 'lan' ? [hostname(), `${hostname()}.local`].map((each) => each.toLowerCase()) : [];
  if (!isIP(name) && !['localhost', ...ownNames, ...allowed.map((url) => url.hostname)].includes(name)) {
    return 'Limpet does not answer under this host name. Add the address to gateway.controlUi.allowedOrigins.';
  }
  if (origin !== undefined && ![`http://${host}`, ...allowed.map((url) => url.origin)].includes(origin)) {
    return 'Limpet does not answer other web pages. Add yours to gateway.controlUi.allowedOrigins.';
  }
  return undefined;
}
