import WebSocket from 'ws';
import manifest from '../../package.json' with { type: 'json' };
import { parseConfig, readConfigText } from '../config/parse.ts';
import { limpetHome, pathsIn } from '../config/paths.ts';
import { findToken, signInLink } from '../config/token.ts';
import { createClient } from '../protocol/client.ts';
import type { ServerFrame } from '../protocol/frames.ts';
import type { Scope } from '../protocol/methods.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const START_IT = 'Open the app, or run "limpet gateway run".';

export function findGateway() {
  const paths = pathsIn(limpetHome(process.env));
  const { config } = parseConfig(readConfigText(paths.config), process.env);
  const token = findToken(config, paths, process.env);
  if (!token) throw new Error(`Limpet has not been started yet. ${START_IT}`);
  return { port: config.gateway.port, token, link: signInLink(config.gateway.port, token) };
}

/** A signed-in client of the gateway that is running on this computer. */
export async function connectToGateway(scopes: Scope[]) {
  const { port, token } = findGateway();
  const socket = new WebSocket(`ws://127.0.0.1:${port}`, { handshakeTimeout: CONNECT_TIMEOUT_MS });
  const client = createClient((frame) => socket.send(JSON.stringify(frame)));
  socket
    .on('message', (data) => client.receive(JSON.parse(String(data)) as ServerFrame))
    .on('close', client.disconnected);
  await new Promise((resolve, reject) => {
    socket
      .once('message', resolve)
      .on('error', () => reject(new Error(`Limpet is not answering on port ${port}. ${START_IT}`)));
  });
  await client.signIn({
    token,
    scopes,
    client: { id: 'cli', mode: 'cli', version: manifest.version, platform: process.platform },
  });
  return { client, close: () => socket.close() };
}
