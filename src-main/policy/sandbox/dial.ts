import { lookup } from 'node:dns/promises';
import { isIP, type Socket } from 'node:net';
import {
  canonicalizeHost,
  connectViaParentProxy,
  dialDirect,
  isValidHost,
  resolveParentProxy,
  selectParentProxyUrl,
  shouldBypassParentProxy,
  stripBrackets,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import type { Env } from '../../config/paths.ts';
import type { Confinement } from './confinement.ts';

export interface Target {
  host: string;
  port: number;
}

/** A target that the policy allows, and the way there. */
export interface Route extends Target {
  addresses: string[];
  /** The owner's own proxy. */
  via?: URL;
}

export class Refusal extends Error {}

/** Spells a host in one way only, so that what is judged is what is dialled. */
export function targetOf(name: string, port: number): Target {
  const host = isValidHost(stripBrackets(name)) ? canonicalizeHost(stripBrackets(name)) : undefined;
  if (!host || !Number.isInteger(port) || port < 1 || port > 65_535) throw new Refusal('That is not a host and port.');
  return { host, port };
}

function upstreamProxy(env: Env, host: string, isHttps: boolean): URL | undefined {
  const read = (name: string) => env[name] || env[name.toUpperCase()] || '';
  const http = read('http_proxy') || read('all_proxy');
  const parent = resolveParentProxy({ http, https: read('https_proxy') || http, noProxy: read('no_proxy') });
  return parent && !shouldBypassParentProxy(parent, host) ? selectParentProxyUrl(parent, { isHttps }) : undefined;
}

export function createRouter(mayConnect: Confinement['mayConnect'], env: Env) {
  return async ({ host, port }: Target, tunnel: boolean): Promise<Route> => {
    const refusal = () => new Refusal(`The sandbox does not allow ${host}:${port}.`);
    // A look-up would itself carry the name out.
    if (!mayConnect(host, port)) throw refusal();
    const via = upstreamProxy(env, host, tunnel);
    const found = await lookup(host, { all: true }).catch((error) => {
      // Behind a proxy, often only the proxy can look names up.
      if (via) return [];
      throw error;
    });
    const addresses = found.map(({ address }) => address).filter((address) => mayConnect(host, port, address));
    // The owner's proxy is given the name, and may pick any of them.
    if (via ? addresses.length < found.length : addresses.length === 0) throw refusal();
    return { host, port, addresses, via };
  };
}

export function dial({ host, port, addresses, via }: Route): Promise<Socket> {
  if (via) return connectViaParentProxy(via, host, port);
  const checked = addresses.map((address) => ({ address, family: isIP(address) }));
  return dialDirect(host, port, (_name, { all }, answer) =>
    process.nextTick(() => (all ? answer(null, checked) : answer(null, addresses[0] ?? '', checked[0]?.family))),
  );
}
