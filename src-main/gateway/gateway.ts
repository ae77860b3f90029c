import { signInLink } from '../config/token.ts';
import { type Client, createClient } from '../protocol/client.ts';
import type { ServerFrame } from '../protocol/frames.ts';
import { createHandlers } from './handlers.ts';
import { ALL_SCOPES } from './hub.ts';
import { buildParts, type GatewayOptions } from './parts.ts';
import { createPort } from './server.ts';

export type Gateway = ReturnType<typeof createGateway>;

/** The whole assistant, for a host to run. Throws a `Refusal` if another gateway has the folder, or its state is newer. */
export function createGateway(options: GatewayOptions) {
  let started = false;
  let closing: Promise<void> | undefined;
  const parts = buildParts(options, {
    number: (): number | undefined => port.number(),
    onConfigChange: (): unknown => started && port.update(),
  });
  const handlers = createHandlers(parts);
  const port = createPort(parts, handlers);

  /** For a client that the host vouches for, such as its own window. It needs no handshake. */
  const connect = (send: (frame: ServerFrame) => void, scopes = ALL_SCOPES) =>
    parts.hub.connect(handlers, send, scopes);

  return {
    config: parts.config,
    log: parts.log,
    report: parts.status.report,
    connect,
    port: port.number,
    signInLink: () => signInLink(port.number() ?? parts.config.current.gateway.port, parts.token()),

    /** A client in this process. With the approvals scope it counts as a place where the owner can be asked. */
    client(scopes = ALL_SCOPES): Client {
      const client = createClient((frame) => connection.receive(frame));
      const connection = connect(client.receive, scopes);
      return client;
    },

    async start(): Promise<void> {
      started = true;

      parts.sessions.resume();
      await port.update();
      parts.trySandbox();
    },

    /** A turn that is running is cut short, and goes on at the next start. */
    close(): Promise<void> {
      closing ??= port.close().then(parts.close).finally(port.dropConnections);
      return closing;
    },
  };
}
