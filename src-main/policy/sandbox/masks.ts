import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback } from '../addresses.ts';
import { splitHost } from '../hosts.ts';
import type { Confinement } from './confinement.ts';
import type { Target } from './dial.ts';

/** Servers echo other headers, such as Origin or a request id, and the command could then read the value. */
const CARRIES_CREDENTIALS = /^(?!idempotency|sec-websocket).*(auth|key|token|secret|cookie|password)/i;

function covers(entry: string, target: Target): boolean {
  const { name, port = target.port } = splitHost(entry.toLowerCase());
  return port === target.port && (name === target.host || (isLoopback(name) && isLoopback(target.host)));
}

export type Masks = ReturnType<typeof createMasks>;

/** One command's secrets, and the placeholders that it sees in their stead. */
export function createMasks(secrets: Confinement['secrets']) {
  const masks = secrets.map((secret) => ({ ...secret, placeholder: `limpet_${randomBytes(16).toString('hex')}` }));
  const meantFor = (target: Target) => masks.filter(({ hosts }) => hosts.some((entry) => covers(entry, target)));

  return {
    placeholders: Object.fromEntries(masks.map(({ variable, placeholder }) => [variable, placeholder])),
    appliesTo: (target: Target) => meantFor(target).length > 0,

    unmask(headers: IncomingHttpHeaders, target: Target): IncomingHttpHeaders {
      const swap = (text: string) =>
        meantFor(target).reduce((sofar, { placeholder, value }) => sofar.replaceAll(placeholder, () => value), text);
      function inHeader(text: string): string {
        const login = Buffer.from(/^basic +(\S+)$/i.exec(text)?.[1] ?? '', 'base64').toString();
        return swap(login) === login ? swap(text) : `Basic ${Buffer.from(swap(login)).toString('base64')}`;
      }
      return Object.fromEntries(
        Object.entries(headers).map(([name, value]) => [
          name,
          typeof value === 'string' && CARRIES_CREDENTIALS.test(name) ? inHeader(value) : value,
        ]),
      );
    },
  };
}
