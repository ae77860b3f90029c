import type { EventName, Payload } from './events.ts';
import { PROTOCOL_VERSION, Refusal, type RequestFrame, type ServerFrame } from './frames.ts';
import type { Method, Params, Result, Scope } from './methods.ts';

export type Client = ReturnType<typeof createClient>;

export interface SignIn {
  token: string;
  client: { id: string; version: string; platform: string; mode: string };
  scopes: Scope[];
}

/** The caller's side of the protocol. The transport sends its frames, and hands it the answers through `receive`. */
export function createClient(send: (frame: RequestFrame) => void) {
  const waiting = new Map<string, { resolve(payload: unknown): void; reject(error: Error): void }>();
  const listeners = new Map<string, Set<(payload: never) => void>>();
  let lastId = 0;

  const call = (method: string, params: unknown) =>
    new Promise<unknown>((resolve, reject) => {
      const id = String(++lastId);
      waiting.set(id, { resolve, reject });
      send({ type: 'req', id, method, params });
    });

  return {
    /** Rejects with a `Refusal`, whose message can be shown as it is. */
    request: <M extends Method>(method: M, params: Params<M>) => call(method, params) as Promise<Result<M>>,

    /** The first request on a WebSocket, once `connect.challenge` has arrived. IPC needs none. */
    async signIn({ token, ...rest }: SignIn): Promise<void> {
      const protocol = { minProtocol: PROTOCOL_VERSION, maxProtocol: PROTOCOL_VERSION };
      await call('connect', { ...protocol, ...rest, role: 'operator', auth: { token } });
    },

    /** Returns a function that stops listening. */
    on<E extends EventName>(event: E, listener: (payload: Payload<E>) => void): () => void {
      const set = listeners.get(event) ?? new Set();
      listeners.set(event, set.add(listener));
      return () => void set.delete(listener);
    },

    receive(frame: ServerFrame): void {
      if (frame.type === 'event') {
        for (const listener of listeners.get(frame.event) ?? []) listener(frame.payload as never);
        return;
      }
      if (frame.ok && (frame.payload as { status?: unknown }).status === 'accepted') return;
      const caller = waiting.get(frame.id);
      waiting.delete(frame.id);
      if (frame.ok) caller?.resolve(frame.payload);
      else caller?.reject(new Refusal(frame.error.message, frame.error.code, frame.error.details?.code));
    },

    /** Fails every unanswered request. Listeners stay, so the client can be used again after a reconnect. */
    disconnected(): void {
      for (const caller of waiting.values())
        caller.reject(new Refusal('The connection to Limpet was lost.', 'UNAVAILABLE'));
      waiting.clear();
    },
  };
}
