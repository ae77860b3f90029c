import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { z } from 'zod';
import { events } from '../protocol/events.ts';
import { PROTOCOL_VERSION, Refusal, type ServerFrame } from '../protocol/frames.ts';
import { LIMITS } from '../protocol/limits.ts';
import { methods, type Scope } from '../protocol/methods.ts';
import { isToken } from './access.ts';
import { ALL_SCOPES, type Connection, describeIssues, type Handlers, RequestFrame, wireError } from './hub.ts';
import type { Parts } from './parts.ts';

const HANDSHAKE_MS = 15_000;
const HANDSHAKE_BYTES = 64 * 1024;
const TICK_MS = 30_000;
const MAX_BUFFERED_BYTES = 2 * LIMITS.payloadBytes;
const POLICY_VIOLATION = 1008;

const Connect = z.object({
  minProtocol: z.int(),
  maxProtocol: z.int(),
  client: z.object({ id: z.string() }),
  role: z.literal('operator').default('operator'),
  scopes: z.array(z.string()).default([]),
  auth: z.object({ token: z.string().optional(), password: z.string().optional() }).default({}),
});

/** Carries the protocol over WebSockets, after a handshake that shows the token. */
export function createSockets({ hub, status, token }: Parts, handlers: Handlers) {
  const server = new WebSocketServer({ noServer: true, maxPayload: LIMITS.payloadBytes });
  const signedInWith = new WeakMap<WebSocket, string>();

  /** Whoever has the token is the owner, and may ask for fewer scopes than that. */
  function admit(frame: z.infer<typeof RequestFrame> | undefined): Scope[] {
    if (frame?.method !== 'connect') throw new Refusal('The first request must be connect.');
    const parsed = Connect.safeParse(frame.params);
    if (!parsed.success) throw new Refusal(`invalid connect params: ${describeIssues(parsed.error)}`);
    const { minProtocol, maxProtocol, auth, scopes } = parsed.data;
    if (minProtocol > PROTOCOL_VERSION || maxProtocol < PROTOCOL_VERSION) {
      throw new Refusal(
        `protocol mismatch: this gateway speaks ${PROTOCOL_VERSION}`,
        'INVALID_REQUEST',
        'PROTOCOL_MISMATCH',
      );
    }
    if (!isToken(auth.token ?? auth.password, token()))
      throw new Refusal('unauthorized: the token is wrong', 'INVALID_REQUEST', 'AUTH_TOKEN_MISMATCH');
    return scopes.length > 0 ? ALL_SCOPES.filter((scope) => scopes.includes(scope)) : ALL_SCOPES;
  }

  const hello = (scopes: Scope[]) => ({
    type: 'hello-ok',
    protocol: PROTOCOL_VERSION,
    server: { version: status.current().version, connId: randomUUID() },
    features: { methods: Object.keys(methods), events: Object.keys(events) },
    snapshot: {
      presence: [],
      health: { ok: true },
      stateVersion: { presence: 0, health: 0 },
      uptimeMs: Math.round(process.uptime() * 1000),
    },
    auth: { role: 'operator', scopes },
    policy: { maxPayload: LIMITS.payloadBytes, maxBufferedBytes: MAX_BUFFERED_BYTES, tickIntervalMs: TICK_MS },
  });

  function serve(socket: WebSocket, raw: Duplex): void {
    let connection: Connection | undefined;
    let ticks: NodeJS.Timeout | undefined;
    let answeredPing = true;
    const deadline = setTimeout(() => socket.terminate(), HANDSHAKE_MS);

    function send(frame: ServerFrame): void {
      if (socket.bufferedAmount > MAX_BUFFERED_BYTES) socket.terminate();
      else socket.send(JSON.stringify(frame));
    }

    // Counted below the frames, so that a stranger cannot make us hold a large one.
    let unsignedBytes = 0;
    function limitStranger(chunk: Buffer): void {
      unsignedBytes += chunk.length;
      if (!connection && unsignedBytes > HANDSHAKE_BYTES) socket.terminate();
    }

    /** A client that is gone must stop counting as somewhere to ask the owner. */
    function tick(): void {
      if (answeredPing) socket.ping();
      else socket.terminate();
      answeredPing = false;
      send({ type: 'event', event: 'tick', payload: { ts: Date.now() } });
    }

    function shakeHands(frame: unknown): void {
      const request = RequestFrame.safeParse(frame).data;
      const id = request?.id ?? 'invalid';
      try {
        const scopes = admit(request);
        clearTimeout(deadline);
        raw.off('data', limitStranger);
        signedInWith.set(socket, token());
        send({ type: 'res', id, ok: true, payload: hello(scopes) });
        connection = hub.connect(handlers, send, scopes);
        ticks = setInterval(tick, TICK_MS);
      } catch (error) {
        send({ type: 'res', id, ok: false, error: wireError(error as Refusal) });
        socket.close(POLICY_VIOLATION, 'handshake failed');
      }
    }

    raw.on('data', limitStranger);
    socket.on('message', (data) => {
      if (socket.readyState !== socket.OPEN) return;
      const frame = parseFrame(String(data));
      if (connection) connection.receive(frame);
      else shakeHands(frame);
    });
    socket.on('pong', () => {
      answeredPing = true;
    });
    socket.on('error', () => {});
    socket.on('close', () => {
      clearTimeout(deadline);
      clearInterval(ticks);
      connection?.close();
    });
    send({ type: 'event', event: 'connect.challenge', payload: { nonce: randomUUID(), ts: Date.now() } });
  }

  return {
    upgrade: (request: IncomingMessage, raw: Duplex, head: Buffer) =>
      server.handleUpgrade(request, raw, head, (socket) => serve(socket, raw)),

    /** A new token signs out those who hold the old one. */
    dropStale(): void {
      for (const socket of server.clients)
        if ((signedInWith.get(socket) ?? token()) !== token()) socket.close(POLICY_VIOLATION, 'the token changed');
    },

    close(): void {
      for (const socket of server.clients) socket.terminate();
    },
  };
}

function parseFrame(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
