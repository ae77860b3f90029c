import { z } from 'zod';
import type { Emit, EventName } from '../protocol/events.ts';
import { messageOf, Refusal, type ServerFrame, type WireError } from '../protocol/frames.ts';
import { type Method, methods, type ParsedParams, type Result, type Scope } from '../protocol/methods.ts';
import type { Log } from '../store/log.ts';

export const ALL_SCOPES: Scope[] = ['operator.read', 'operator.write', 'operator.approvals', 'operator.admin'];

const EVENT_SCOPES: Partial<Record<EventName, Scope>> = {
  'exec.approval.requested': 'operator.approvals',
  'exec.approval.resolved': 'operator.approvals',
  'models.signIn': 'operator.admin',
};

export const RequestFrame = z.object({
  type: z.literal('req'),
  id: z.string().min(1).max(512),
  method: z.string().max(200),
  params: z.unknown().optional(),
});

export interface Call {
  /** Sends a first answer, ahead of the result. */
  acknowledge(payload: unknown): void;
  /** Sends an event to this caller alone. */
  emit: Emit;
}

export type Handlers = { [M in Method]: (params: ParsedParams<M>, call: Call) => Result<M> | Promise<Result<M>> };

export interface Connection {
  receive(frame: unknown): void;
  close(): void;
}

const grants = (held: Scope[], needed: Scope) =>
  held.includes(needed) ||
  held.includes('operator.admin') ||
  (needed === 'operator.read' && held.includes('operator.write'));

export const wireError = ({ code, message, reason }: Refusal): WireError => ({
  code,
  message,
  ...(reason && { details: { code: reason } }),
});

export type Hub = ReturnType<typeof createHub>;

/** Where every client meets the gateway, whatever carries its frames: requests are checked here, and events fan out. */
export function createHub(log: Log, redact: (text: string) => string) {
  const peers = new Set<{ scopes: Scope[]; emit: Emit }>();

  async function dispatch(
    handlers: Handlers,
    method: string,
    params: unknown,
    scopes: Scope[],
    call: Call,
  ): Promise<unknown> {
    if (!Object.hasOwn(methods, method)) throw new Refusal(`unknown method: ${method}`);
    const { scope, input } = methods[method as Method];
    if (!grants(scopes, scope)) throw new Refusal(`missing scope: ${scope}`, 'FORBIDDEN');
    const parsed = input.safeParse(params ?? {});
    if (!parsed.success) throw new Refusal(describeIssues(parsed.error));
    return handlers[method as Method](parsed.data as never, call);
  }

  const emit: Emit = (event, payload) => {
    for (const peer of peers)
      if (grants(peer.scopes, EVENT_SCOPES[event] ?? 'operator.read')) peer.emit(event, payload);
  };

  return {
    emit,
    canAsk: () => [...peers].some(({ scopes }) => grants(scopes, 'operator.approvals')),

    connect(handlers: Handlers, send: (frame: ServerFrame) => void, scopes: Scope[]): Connection {
      let seq = 0;
      // One client's fault must not reach a turn, or another client.
      function deliver(frame: ServerFrame): void {
        try {
          if (peers.has(peer)) send(frame);
        } catch (error) {
          log.error(`A client could not take a frame: ${messageOf(error)}`);
        }
      }
      const peer = {
        scopes,
        emit: ((event, payload) => deliver({ type: 'event', event, payload, seq: ++seq })) satisfies Emit as Emit,
      };
      peers.add(peer);

      return {
        close: () => void peers.delete(peer),
        receive(frame) {
          const request = RequestFrame.safeParse(frame).data;
          const id = request?.id ?? String((frame as { id?: unknown } | null)?.id ?? 'invalid').slice(0, 512);
          const answer = (payload: unknown) => deliver({ type: 'res', id, ok: true, payload });
          const result = request
            ? dispatch(handlers, request.method, request.params, scopes, { acknowledge: answer, emit: peer.emit })
            : Promise.reject(new Refusal('A request is {type: "req", id, method, params}.'));
          result.then(answer, (error: unknown) => {
            if (!(error instanceof Refusal)) log.error(`${request?.method}: ${(error as Error).stack}`);
            const refusal = error instanceof Refusal ? error : new Refusal(messageOf(error), 'UNAVAILABLE');
            deliver({ type: 'res', id, ok: false, error: { ...wireError(refusal), message: redact(refusal.message) } });
          });
        },
      };
    },
  };
}

export const describeIssues = ({ issues }: z.ZodError) =>
  issues
    .slice(0, 5)
    .map(({ path, message }) => [path.join('.'), message.replace(/^Invalid input: /, '')].filter(Boolean).join(': '))
    .join('; ');
