import { once } from 'node:events';
import WebSocket from 'ws';
import manifest from '../../package.json' with { type: 'json' };
import { parseConfig, readConfigText } from '../config/parse.ts';
import { limpetHome, pathsIn } from '../config/paths.ts';
import { findToken, signInLink } from '../config/token.ts';
import { type Client, createClient } from '../protocol/client.ts';
import { messageOf, Refusal, type ServerFrame } from '../protocol/frames.ts';
import type { Scope } from '../protocol/methods.ts';

const CONNECT_TIMEOUT_MS = 10_000;

function findGateway() {
  const paths = pathsIn(limpetHome(process.env));
  const { config } = parseConfig(readConfigText(paths.config), process.env);
  return { port: config.gateway.port, token: findToken(config, paths, process.env) };
}

export function dashboardLink(): string {
  const { port, token } = findGateway();
  if (!token) throw new Error('Limpet has not been started yet. Open the app, or run "limpet gateway run".');
  return signInLink(port, token);
}

/** A client of the Limpet that is running. If none is, this process stands in until the client is closed. */
export async function reachGateway(scopes: Scope[]): Promise<{ client: Client; close(): unknown }> {
  const { port, token } = findGateway();
  let failure = 'it has no token';
  try {
    if (token) return await signIn(port, token, scopes);
  } catch (error) {
    failure = messageOf(error);
  }
  try {
    const gateway = (await import('./host.ts')).createHeadlessGateway();
    return { client: gateway.client(scopes), close: gateway.close };
  } catch (error) {
    if (!(error instanceof Refusal && error.reason === 'LOCKED')) throw error;
    throw new Error(`Limpet is running, but does not answer on port ${port} (${failure}). Its window or log says why.`);
  }
}

async function signIn(port: number, token: string, scopes: Scope[]) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}`, { handshakeTimeout: CONNECT_TIMEOUT_MS });
  const client = createClient((frame) => socket.send(JSON.stringify(frame)));
  socket.on('message', (data) => client.receive(JSON.parse(String(data)) as ServerFrame));
  socket.on('close', client.disconnected).on('error', () => {});
  try {
    await once(socket, 'message', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    await client.signIn({
      token,
      scopes,
      client: { id: 'cli', mode: 'cli', version: manifest.version, platform: process.platform },
    });
  } catch (error) {
    socket.terminate();
    throw error;
  }
  return { client, close: () => socket.close() };
}
