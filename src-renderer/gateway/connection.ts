import { create } from 'zustand';
import { createClient } from '../../src-main/protocol/client.ts';
import { messageOf, Refusal, type RequestFrame } from '../../src-main/protocol/frames.ts';
import { bridge } from '../lib/host.ts';
import { recall, remember } from '../lib/storage.ts';
import { openSocket, type Socket } from './socket.ts';

interface Connection {
  phase: 'connecting' | 'online' | 'reconnecting' | 'signed-out';
  /** Why the last attempt to sign in was refused. */
  refusal?: string | undefined;
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 8000;

export const useConnection = create<Connection>(() => ({ phase: 'connecting' }));

let socket: Socket | undefined;
let token = recall<string>('token');
let failures = 0;
let retry: number | undefined;

export const gateway = createClient((frame: RequestFrame) => {
  if (bridge) bridge.send(frame);
  else if (socket && (frame.method === 'connect' || isOnline())) socket.send(frame);
  else throw new Refusal('Limpet is not connected. Try again in a moment.', 'UNAVAILABLE');
});

export const isOnline = () => useConnection.getState().phase === 'online';

/** Runs `fetch` now if connected, and after every reconnect, since events were missed meanwhile. */
export function whenOnline(fetch: () => void): () => void {
  if (isOnline()) fetch();
  return useConnection.subscribe((now, before) => {
    if (now.phase === 'online' && before.phase !== 'online') fetch();
  });
}

export function connect(): void {
  if (bridge) {
    bridge.onFrame(gateway.receive);
    useConnection.setState({ phase: 'online' });
    return;
  }
  addEventListener('hashchange', () => takeLinkToken() && dial());
  addEventListener('online', reconnectNow);
  addEventListener('focus', reconnectNow);
  takeLinkToken();
  dial();
}

/** Takes a token, or a whole sign-in link. */
export function signInWith(pasted: string): void {
  token = tokenIn(pasted) ?? pasted.trim();
  useConnection.setState({ refusal: undefined });
  dial();
}

export function reconnectNow(): void {
  if (useConnection.getState().phase === 'reconnecting' && !socket) dial();
}

const tokenIn = (link: string) => new URLSearchParams(link.trim().split('#')[1]).get('token');

function takeLinkToken(): boolean {
  const linked = tokenIn(location.hash);
  if (!linked) return false;
  token = linked;
  history.replaceState(null, '', location.pathname + location.search);
  return true;
}

function hangUp(): void {
  clearTimeout(retry);
  socket?.close();
  socket = undefined;
  gateway.disconnected();
}

function dial(): void {
  hangUp();
  const secret = token;
  if (!secret) {
    useConnection.setState({ phase: 'signed-out' });
    return;
  }
  if (isOnline()) useConnection.setState({ phase: 'connecting' });
  socket = openSocket({
    onFrame(frame) {
      if (frame.type === 'event' && frame.event === 'connect.challenge') void signIn(secret);
      else gateway.receive(frame);
    },
    onQuiet: () => void gateway.request('health', {}).catch(() => {}),
    onLost: dialLater,
  });
}

function dialLater(): void {
  hangUp();
  useConnection.setState({ phase: 'reconnecting' });
  retry = setTimeout(dial, Math.min(FIRST_RETRY_MS * 2 ** failures++, LONGEST_RETRY_MS));
}

async function signIn(secret: string): Promise<void> {
  try {
    await gateway.signIn({
      token: secret,
      client: { id: 'webchat', mode: 'webchat', version: '1', platform: 'web' },
      scopes: ['operator.read', 'operator.write', 'operator.approvals', 'operator.admin'],
    });
    failures = 0;
    remember('token', secret);
    useConnection.setState({ phase: 'online', refusal: undefined });
  } catch (error) {
    // A lost socket has already planned its next attempt.
    if (!(error instanceof Refusal) || error.code === 'UNAVAILABLE') return;
    hangUp();
    const mismatch = error.reason === 'AUTH_TOKEN_MISMATCH';
    if (mismatch && recall('token') === secret) remember('token', undefined);
    const refusal = mismatch ? 'That token was not accepted. It may have been changed.' : messageOf(error);
    useConnection.setState({ phase: 'signed-out', refusal });
  }
}
