import type { Readable } from 'node:stream';
import { type IncomingMessage, net, type Session } from 'electron';
import type { ProxyLogin } from './proxy-env.ts';

/** Chromium sets these itself, and refuses a request that has them. */
const RESERVED_HEADERS = new Set(['connection', 'content-length', 'host', 'keep-alive', 'transfer-encoding']);
const STATUSES_WITHOUT_BODY = new Set([204, 205, 304]);

/**
 * Like Electron's `net.fetch`, and built on the same `net.request`. That one cannot sign in to a proxy, cannot return
 * a redirect, and leaves the connection open when a body is cancelled, so that a model would go on generating.
 */
export async function chromiumFetch(request: Request, session: Session, logins: ProxyLogin[]): Promise<Response> {
  const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
  const { method, redirect, signal } = request;
  signal.throwIfAborted();

  return new Promise((resolve, reject) => {
    const headers = Object.fromEntries([...request.headers].filter(([name]) => !RESERVED_HEADERS.has(name)));
    const outgoing = net.request({ session, url: request.url, method, headers, redirect, credentials: 'omit' });
    let url = request.url;
    let fail: (error: unknown) => void = reject;

    const respond = (status: number, fields: IncomingMessage['headers'], stream: ReadableStream | null) => {
      try {
        const response = new Response(stream, { status, headers: headerList(fields) });
        resolve(Object.defineProperty(response, 'url', { value: url }));
      } catch (error) {
        reject(error);
        outgoing.abort();
      }
    };

    // A request's signal follows the caller's only for as long as the request is alive, so the listeners hold on to it.
    const abort = () => {
      fail(request.signal.reason);
      outgoing.abort();
    };
    signal.addEventListener('abort', abort, { once: true });
    outgoing.on('error', (error) => fail(fetchFailure(error)));

    let answered = false;
    outgoing.on('login', ({ isProxy, host }, answer) => {
      // A second challenge means that the password was wrong.
      const login = isProxy && !answered ? logins.find((candidate) => candidate.host === host) : undefined;
      answered = true;
      if (login) answer(login.username, login.password);
      else answer();
    });
    outgoing.on('redirect', (status, _method, location, fields) => {
      if (redirect === 'manual') respond(status, fields, null);
      url = location;
    });
    outgoing.on('response', (message) => {
      const incoming = message as IncomingMessage & Readable;
      const stream = new ReadableStream<Uint8Array>({
        start(reader) {
          fail = (error) => {
            incoming.removeAllListeners('data').removeAllListeners('end');
            reader.error(error);
          };
          incoming.on('error', (error) => fail(fetchFailure(error)));
          incoming.on('end', () => reader.close());
          incoming.on('data', (chunk) => {
            reader.enqueue(chunk);
            incoming.pause();
          });
        },
        pull: () => void incoming.resume(),
        cancel: abort,
      });
      respond(message.statusCode, message.headers, STATUSES_WITHOUT_BODY.has(message.statusCode) ? null : stream);
    });
    outgoing.end(body);
  });
}

/** Electron decodes a value as UTF-8, and `Headers` takes only its bytes. */
const headerList = (fields: IncomingMessage['headers']) =>
  Object.entries(fields).flatMap(([name, values]) =>
    [values].flat().map((value): [string, string] => [name, Buffer.from(value).toString('latin1')]),
  );

/** The shape that Node's `fetch` throws, which is what SDKs look for. */
const fetchFailure = (cause: Error) => new TypeError(`fetch failed: ${cause.message}`, { cause });
