import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { messageOf, Refusal } from '../protocol/frames.ts';
import { codeOf, createQueue } from '../store/files.ts';
import { foreignPage, isToken } from './access.ts';
import { serveAsset } from './assets.ts';
import { chatCompletions, listModels } from './chat-completions.ts';
import { HttpError, sendJson } from './http.ts';
import type { Handlers } from './hub.ts';
import { invokeTool } from './invoke-tool.ts';
import type { Parts } from './parts.ts';
import { createSockets } from './websocket.ts';

/** How often a port that was taken is tried again. */
const RETRY_MS = 5000;

/** The one port: the interface, the WebSocket and the HTTP API. */
export function createPort(parts: Parts, handlers: Handlers) {
  const { config, status, log } = parts;
  const sockets = createSockets(parts, handlers);
  const inOrder = createQueue();
  const servers = new Set<Server>();
  let listening: { server: Server; address: string } | undefined;
  let retry: NodeJS.Timeout | undefined;
  let closed = false;

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { gateway } = config.current;
    const refusal = foreignPage(request.headers, gateway);
    if (refusal) throw new HttpError(403, 'forbidden', refusal);
    const path = request.url?.split('?')[0] ?? '/';
    const target = `${request.method === 'HEAD' ? 'GET' : request.method} ${path}`;
    if (target === 'GET /readyz') return parts.ready.then(() => sendJson(response, 200, { ready: true }));
    const asset = target.startsWith('GET ') && (await serveAsset(join(parts.appRoot, 'out', 'renderer'), path));
    if (asset) return void response.writeHead(200, asset.headers).end(asset.body);

    if (!isToken(/^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1], parts.token())) {
      throw new HttpError(401, 'unauthorized', "Send Limpet's token as Authorization: Bearer <token>.");
    }
    if (target === 'POST /tools/invoke') return invokeTool(parts, request, response);
    if (gateway.http.endpoints.chatCompletions.enabled) {
      if (target === 'POST /v1/chat/completions') return chatCompletions(parts, request, response);
      if (target === 'GET /v1/models') return listModels(response);
    }
    throw new HttpError(404, 'not_found', `There is nothing at ${target}.`);
  }

  function answer(request: IncomingMessage, response: ServerResponse): void {
    route(request, response).catch((error: unknown) => {
      if (!(error instanceof HttpError || error instanceof Refusal))
        log.error(`${request.method} ${request.url?.split('?')[0]}: ${(error as Error).stack}`);
      const { status: code, type } =
        error instanceof HttpError
          ? error
          : error instanceof Refusal
            ? { status: 400, type: 'invalid_request_error' }
            : { status: 500, type: 'api_error' };
      // What is left of the body is read and dropped, or the caller might never see the answer.
      request.resume();
      if (response.headersSent) response.destroy();
      else sendJson(response, code, { ok: false, error: { type, message: messageOf(error) } });
    });
  }

  async function listen(): Promise<void> {
    const { port, bind } = config.current.gateway;
    const host = bind === 'lan' ? '0.0.0.0' : '127.0.0.1';
    const address = `${host}:${port}`;
    clearTimeout(retry);
    sockets.dropStale();
    if (closed || listening?.address === address) return;
    // Those who are connected stay so.
    listening?.server.close();
    listening = undefined;

    const server = createServer(answer).on('upgrade', (request, socket, head) => {
      if (!foreignPage(request.headers, config.current.gateway)) return sockets.upgrade(request, socket, head);
      socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
    });
    try {
      await once(server.listen(port, host), 'listening');
      servers.add(server.on('close', () => servers.delete(server)).on('error', (error) => log.error(error.message)));
      listening = { server, address };
      log.info(`Listening on ${address}`);
      status.report('port', []);
    } catch (error) {
      const cause =
        codeOf(error) === 'EADDRINUSE'
          ? 'is in use by another program, perhaps OpenClaw'
          : `cannot be opened (${messageOf(error)})`;
      const message = `Port ${port} ${cause}, so browsers and the limpet command cannot connect. Close that program, or change gateway.port.`;
      status.report('port', [{ key: 'gateway.port', message }]);
      retry = setTimeout(() => inOrder(listen), RETRY_MS);
    }
  }

  return {
    /** Follows the settings. A port that cannot be had is reported, and everything else goes on. */
    update: () => inOrder(listen),
    number: () => (listening?.server.address() as AddressInfo | undefined)?.port,

    close: () =>
      inOrder(async () => {
        closed = true;
        clearTimeout(retry);
        sockets.close();
        for (const server of servers) server.close();
      }),
    dropConnections(): void {
      for (const server of servers) server.closeAllConnections();
    },
  };
}
