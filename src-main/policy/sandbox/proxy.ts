import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { request as secureRequest } from 'node:https';
import { type AddressInfo, createServer, isIP, type ListenOptions, type Server, type Socket } from 'node:net';
import { checkServerIdentity, connect as connectTls, TLSSocket } from 'node:tls';
import {
  formatAuthority,
  proxyAuthHeader,
  relayResponseHead,
  stripBrackets,
  stripHopByHop,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import type { Env } from '../../config/paths.ts';
import { codeOf } from '../../store/files.ts';
import { isPrivateAddress } from '../addresses.ts';
import type { Confinement } from './confinement.ts';
import { createRouter, dial, Refusal, type Route, type Target, targetOf } from './dial.ts';
import type { Masks } from './masks.ts';
import type { Authority, Trust } from './trust.ts';

const MAX_CONNECTIONS = 512;
const TLS_HANDSHAKE = 0x16;

export interface ProxyOptions {
  mayConnect: Confinement['mayConnect'];
  env: Env;
  masks: Masks;
  trust: Trust;
  authority: Authority | undefined;
}

/** Never an error's own message, which could quote a header. */
const verdict = (error: unknown) =>
  error instanceof Refusal
    ? { status: 403, text: `${error.message}\n` }
    : { status: 502, text: `The sandbox's proxy could not reach that host (${codeOf(error) ?? 'no answer'}).\n` };

export type CommandProxy = ReturnType<typeof createProxy>;

/** One command's way out. It reads only what goes to a secret's host, and passes the rest on as it comes. */
export function createProxy({ mayConnect, env, masks, trust, authority }: ProxyOptions) {
  const routeTo = createRouter(mayConnect, env);
  const servers: Server[] = [];
  const sockets = new Set<Socket>();
  const intercepted = new WeakMap<Socket, Route>();
  let closed = false;
  let login: string | undefined;
  const loggedIn = ({ headers }: IncomingMessage) => !login || headers['proxy-authorization'] === login;

  function track<T extends Socket>(socket: T): T {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
    return closed ? socket.destroy() : socket;
  }

  /** Resolves only once the certificate has been verified, so that no secret is written before. */
  async function secured(socket: Socket, host: string): Promise<Socket> {
    const secure = connectTls({
      socket,
      servername: isIP(host) ? undefined : host,
      secureContext: trust.context(),
      rejectUnauthorized: true,
      checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
    });
    await once(track(secure), 'secureConnect');
    return secure;
  }

  async function send(incoming: IncomingMessage, route: Route, path: string, secure: boolean) {
    // With a Host of the command's choosing, a shared front end could hand the secret to another site.
    const host = formatAuthority(route.host, route.port, secure ? 443 : 80);
    const framing = incoming.headers['transfer-encoding'] ? { 'transfer-encoding': 'chunked' } : {};
    const headers = { ...stripHopByHop(incoming.headers), ...framing, host };
    const { method } = incoming;
    if (route.via && !secure) {
      const { protocol, hostname, port } = route.via;
      const auth = proxyAuthHeader(route.via);
      const all = { ...headers, ...(auth && { 'proxy-authorization': auth }) };
      const options = { host: stripBrackets(hostname), port, method, path: `http://${host}${path}`, agent: false };
      return (protocol === 'https:' ? secureRequest : request)({ ...options, headers: all });
    }
    const plain = track(await dial(route));
    const socket = secure ? await secured(plain, route.host) : plain;
    // TRACE asks the server to send the headers back.
    const safe = method !== 'TRACE' && (secure || route.addresses.every(isPrivateAddress));
    const sent = safe ? { ...masks.unmask(headers, route), host } : headers;
    return request({ createConnection: () => socket, method, path, headers: sent });
  }

  async function onRequest(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    function fail(error: unknown): void {
      const { status, text } = verdict(error);
      if (!response.headersSent) response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
    }
    try {
      let route = intercepted.get(incoming.socket);
      let path = incoming.url ?? '';
      let secure = incoming.socket instanceof TLSSocket;
      if (!route) {
        if (!loggedIn(incoming)) return void response.writeHead(407, { 'proxy-authenticate': 'Basic' }).end();
        const [, origin, rest = ''] = /^(https?:\/\/[^/?#]+)(.*)$/i.exec(path) ?? [];
        if (!origin || !URL.canParse(origin)) throw new Refusal('This is a proxy. It takes a whole web address.');
        const url = new URL(origin);
        secure = url.protocol === 'https:';
        path = rest.startsWith('/') ? rest : `/${rest}`;
        route = await routeTo(targetOf(url.hostname, Number(url.port || (secure ? 443 : 80))), secure);
      }
      if (!path.startsWith('/')) throw new Refusal('A request in a tunnel takes only a path.');
      const outgoing = await send(incoming, route, path, secure);
      outgoing.on('error', fail).on('response', (answer) => {
        answer.on('error', () => response.destroy());
        if (relayResponseHead(response, answer)) answer.pipe(response);
      });
      response.on('close', () => outgoing.destroy());
      incoming.pipe(outgoing);
    } catch (error) {
      fail(error);
    }
  }

  async function intercept(client: Socket, route: Route): Promise<void> {
    await once(client, 'readable');
    const first: Buffer | null = client.read();
    if (!first) return void client.destroy();
    client.unshift(first);
    const inner =
      first[0] === TLS_HANDSHAKE
        ? new TLSSocket(client, { isServer: true, secureContext: authority?.contextFor(route.host) })
        : client;
    intercepted.set(inner, route);
    http.emit('connection', inner);
  }

  async function tunnel(client: Socket, target: Target, greeting: string): Promise<void> {
    const route = await routeTo(target, true);
    const far = masks.appliesTo(route) ? undefined : track(await dial(route));
    if (greeting) client.write(greeting);
    if (!far) return void intercept(client, route).catch(() => client.destroy());
    if (client.destroyed) return void far.destroy();
    far.allowHalfOpen = true;
    client.on('close', () => far.destroy());
    far.on('error', () => client.destroy());
    client.pipe(far).pipe(client);
  }

  async function onConnect(incoming: IncomingMessage, client: Socket, head: Buffer): Promise<void> {
    if (!loggedIn(incoming))
      return void client.end('HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic\r\n\r\n');
    try {
      client.unshift(head);
      const [, name = '', port] = /^(.+):(\d+)$/.exec(incoming.url ?? '') ?? [];
      await tunnel(client, targetOf(name, Number(port)), 'HTTP/1.1 200 Connection Established\r\n\r\n');
    } catch (error) {
      const { status, text } = verdict(error);
      const headers = `Content-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(text)}`;
      client
        .resume()
        .end(`HTTP/1.1 ${status} ${status === 403 ? 'Forbidden' : 'Bad Gateway'}\r\n${headers}\r\n\r\n${text}`);
    }
  }

  const http = createHttpServer(onRequest).on('connection', track).on('connect', onConnect);

  async function serve(at: ListenOptions, accept: (client: Socket) => void): Promise<number> {
    const server = createServer({ allowHalfOpen: true }, accept);
    server.maxConnections = MAX_CONNECTIONS;
    servers.push(server);
    await once(server.listen(at), 'listening');
    server.on('error', () => {});
    return (server.address() as AddressInfo).port;
  }

  return {
    /** Gives the port, if it is one. */
    listen(at: ListenOptions, password?: string): Promise<number> {
      if (password) login = `Basic ${btoa(`limpet:${password}`)}`;
      return serve(at, (client) => http.emit('connection', client));
    },
    /** Joins whatever connects to a port on this computer's loopback. */
    forward: (at: ListenOptions, port: number) =>
      serve(at, (client) => tunnel(track(client), { host: 'localhost', port }, '').catch(() => client.destroy())),
    close(): void {
      closed = true;
      for (const server of servers.splice(0)) server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
