import { create } from 'zustand';
import { messageOf } from '../../src-main/protocol/frames.ts';
import type { Params, Result } from '../../src-main/protocol/methods.ts';
import { gateway } from '../gateway/connection.ts';
import { useStatus } from '../gateway/status.ts';
import { isSafeLink } from '../ui/ExternalLink.tsx';
import { attempt } from '../ui/toasts.ts';

type Connected = Result<'models.connect'>;

/** The one attempt to connect a provider that may be under way. */
interface Connecting {
  waitingFor?: 'test' | 'sign-in';
  signInUrl?: string;
  error?: string;
  /** A success that comes with something the owner has to read. */
  caveat?: Connected;
  /** It began with no model set, so the first-run screen stays until it is over. */
  first?: boolean;
}

export const useConnecting = create<Connecting>(() => ({}));

let latest = 0;

export function resetConnecting(): void {
  latest++;
  if (useConnecting.getState().waitingFor === 'sign-in') void attempt(gateway.request('models.cancelSignIn', {}));
  useConnecting.setState({}, true);
}

/** Resolves to true when it is connected and there is nothing more to say. */
async function track(waitingFor: 'test' | 'sign-in', request: Promise<Connected>): Promise<boolean> {
  const mine = ++latest;
  const first = !useStatus.getState().status?.model;
  useConnecting.setState({ waitingFor, first }, true);
  const outcome: Connecting = await request.then(
    (result) => (result.warning || result.keyStorage === 'file' ? { caveat: result, first } : {}),
    (error) => ({ error: messageOf(error) }),
  );
  if (mine !== latest) return false;
  useConnecting.setState(outcome, true);
  return !outcome.error && !outcome.caveat;
}

export const connectProvider = (params: Params<'models.connect'>) =>
  track('test', gateway.request('models.connect', params));

export const signInTo = (provider: string) => track('sign-in', gateway.request('models.signIn', { provider }));

gateway.on('models.signIn', ({ url }) => {
  if (useConnecting.getState().waitingFor !== 'sign-in' || !isSafeLink(url)) return;
  useConnecting.setState({ signInUrl: url });
  open(url, '_blank', 'noreferrer');
});
