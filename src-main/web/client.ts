import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { isIP, type LookupFunction } from 'node:net';
import tls from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch } from 'undici';
import manifest from '../../package.json' with { type: 'json' };
import type { Env } from '../config/paths.ts';
import { isLocal } from '../models/servers.ts';
import { bareHost, isLoopback, isPrivateAddress } from '../policy/addresses.ts';
import { messageOf } from '../protocol/frames.ts';
import { codeOf } from '../store/files.ts';
import type { ToolContext } from '../tools/tool.ts';
import { ServerFailure } from './failure.ts';
import { spellsOut, webAddress } from './links.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const USER_AGENT = `Mozilla/5.0 (compatible; Limpet/${manifest.version})`;

export interface Request {
  url: URL;
  headers: Record<string, string>;
  /** Makes it a POST. */
  form?: URLSearchParams;
  /** After decompression. */
  maxBytes: number;
  /** For all of it, less the time that `permit` takes. */
  timeoutMs: number;
  signal: AbortSignal;
}

export interface Reply {
  /** Where it came from in the end. */
  url: URL;
  status: number;
  contentType: string;
  location: string | null;
  bytes: Buffer;
}

export type WebClient = ReturnType<typeof createClient>;

/** HTTP that connects only to addresses that it has looked at, and keeps no cookies. */
export function createClient(env: Env) {
  let trusted: tls.SecureContext | undefined;

  function route(url: URL, addresses: LookupAddress[], direct: boolean): Dispatcher {
    // Older versions of Node cannot read the system's certificates.
    if (url.protocol === 'https:' && 'getCACertificates' in tls)
      trusted ??= tls.createSecureContext({ ca: [...tls.getCACertificates(), ...tls.getCACertificates('system')] });
    const connect = {
      lookup: answerWith(addresses),
      autoSelectFamily: true,
      ...(trusted && { secureContext: trusted }),
    };
    return direct ? new Agent({ connect }) : new EnvHttpProxyAgent({ ...proxiesIn(env), proxyTunnel: false, connect });
  }

  async function exchange(
    { url, headers, form, maxBytes, signal }: Request,
    addresses: LookupAddress[],
  ): Promise<Reply> {
    const dispatcher = route(
      url,
      addresses,
      addresses.some(({ address }) => isPrivateAddress(address)),
    );
    try {
      const response = await fetch(url, {
        ...(form && { method: 'POST', body: form }),
        headers: { 'user-agent': USER_AGENT, ...headers },
        redirect: 'manual',
        dispatcher,
        signal,
      });
      const location = REDIRECTS.has(response.status) ? response.headers.get('location') : null;
      const chunks: Uint8Array[] = [];
      let size = 0;
      for await (const chunk of (location === null && response.body) || []) {
        size += chunk.length;
        if (size > maxBytes) throw new Error(`it is over ${maxBytes / 2 ** 20} MB`);
        chunks.push(chunk);
      }
      const contentType = response.headers.get('content-type') ?? '';
      return { url, status: response.status, contentType, location, bytes: Buffer.concat(chunks) };
    } finally {
      await dispatcher.destroy();
    }
  }

  return {
    /** One request to an address that the owner chose. A redirect is not followed: it would take a key along. */
    send: (request: Request) =>
      timeLimit(request)(request.url, async (signal) => exchange({ ...request, signal }, await resolve(request.url))),

    /** A GET of an address that the model chose. Each private address on the way needs a permit. */
    async follow(request: Request, permit: ToolContext['permit']): Promise<Reply> {
      const inTime = timeLimit(request);
      const permitted = new Set<string>();
      let { url } = request;
      for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        const addresses = await inTime(url, () => resolve(url));
        const host = privateHost(url, addresses);
        const port = Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
        if (host && !permitted.has(`${host}:${port}`)) await permit({ kind: 'private-address', host, port });
        permitted.add(`${host}:${port}`);
        const reply = await inTime(url, (signal) => exchange({ ...request, url, signal }, addresses));
        if (reply.location === null) return reply;
        url = redirectTarget(reply.location, url);
        // An open redirect leads wherever the model wrote, so it is judged as if the model had asked for that.
        if (url.host !== reply.url.host && spellsOut(request.url.pathname + request.url.search, url))
          await permit({ kind: 'fetch', url: url.href });
      }
      throw new ServerFailure(request.url.hostname, `${request.url.host} redirects more than ${MAX_REDIRECTS} times.`);
    },
  };
}

/** Empty for a name that does not resolve here, which a proxy may still know. */
async function resolve({ hostname }: URL): Promise<LookupAddress[]> {
  const address = bareHost(hostname);
  return isIP(address) ? [{ address, family: isIP(address) }] : lookup(hostname, { all: true }).catch(() => []);
}

/** A second look-up could give another answer than the one that was checked. */
const answerWith =
  (addresses: LookupAddress[]): LookupFunction =>
  (_host, _options, answer) =>
    process.nextTick(answer, addresses.length > 0 ? null : new Error('there is no such host'), addresses);

/** What to ask the owner about, if anything. Another name for this computer is given as its address. */
function privateHost(url: URL, addresses: LookupAddress[]): string | undefined {
  if (isLoopback(url.hostname)) return url.hostname;
  const own = addresses.find(({ address }) => isLoopback(address));
  if (own) return own.family === 6 ? `[${own.address}]` : own.address;
  const isPrivate =
    addresses.length > 0 ? addresses.some(({ address }) => isPrivateAddress(address)) : isLocal(url.href);
  return isPrivate ? url.hostname : undefined;
}

function redirectTarget(location: string, from: URL): URL {
  try {
    // A header's bytes arrive as Latin-1, and servers write UTF-8.
    return webAddress(Buffer.from(location, 'latin1').toString(), from);
  } catch (error) {
    throw new ServerFailure(from.hostname, `${from.host} redirects to where Limpet cannot follow. ${messageOf(error)}`);
  }
}

function proxiesIn(env: Env) {
  const read = (name: string) => (env[name.toLowerCase()] || env[name] || '').trim();
  const proxy = (name: string) =>
    read(name)
      .replace(/^(?!\w+:\/\/)(?=.)/, 'http://')
      .replace(/^socks5h/, 'socks5');
  return { httpProxy: proxy('HTTP_PROXY'), httpsProxy: proxy('HTTPS_PROXY'), noProxy: read('NO_PROXY') };
}

/** Runs steps on one clock, which stands still between them, and says in plain words why one failed. */
function timeLimit({ url: first, timeoutMs, signal: stopped }: Request) {
  let left = timeoutMs;
  return async <T>(url: URL, step: (signal: AbortSignal) => Promise<T>): Promise<T> => {
    stopped.throwIfAborted();
    const started = performance.now();
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), Math.max(0, left));
    const signal = AbortSignal.any([stopped, late.signal]);
    try {
      return await Promise.race([step(signal), once(signal, 'abort').then(() => Promise.reject(signal.reason))]);
    } catch (error) {
      stopped.throwIfAborted();
      const reason = late.signal.aborted ? `it took more than ${timeoutMs / 1000} seconds` : reasonFor(error);
      const message = `${url.host} could not be read: ${reason}.`;
      throw url === first ? new Error(message) : new ServerFailure(first.hostname, message);
    } finally {
      clearTimeout(timer);
      left -= performance.now() - started;
    }
  };
}

/** A code and not its message, which can quote the server, as one about a certificate does. */
function reasonFor(error: unknown): string {
  if (error instanceof Error && error.cause) return reasonFor(error.cause);
  const code = codeOf(error);
  if (typeof code !== 'string') return messageOf(error);
  if (code === 'ECONNREFUSED') return 'the connection was refused';
  if (code === 'UND_ERR_ABORTED' || code === 'UND_ERR_INVALID_ARG') return 'the proxy refused, or is set wrongly';
  return /CERT|SIGNATURE/.test(code) ? `its certificate is not trusted (${code})` : `the connection failed (${code})`;
}
