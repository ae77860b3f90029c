import { z } from 'zod';
import { Approval, ApprovalOutcome, ChatMessage, Draft, Session, Status } from './shapes.ts';

const run = { runId: z.string(), sessionKey: z.string(), seq: z.number() };
const step = { ...run, ts: z.number() };

/** Every event that the gateway sends. */
export const events = {
  tick: z.object({ ts: z.number() }),
  status: Status,

  /** A run as it goes. `replace` means that `deltaText` starts a new reply, after a tool call or a retry. */
  chat: z.discriminatedUnion('state', [
    z.object({
      ...run,
      state: z.literal('delta'),
      deltaText: z.string(),
      replace: z.boolean().optional(),
      message: Draft,
    }),
    z.object({
      ...run,
      state: z.literal('final'),
      message: Draft,
      usage: z.object({ input: z.number(), output: z.number() }),
    }),
    z.object({ ...run, state: z.literal('aborted') }),
    z.object({ ...run, state: z.literal('error'), errorMessage: z.string() }),
  ]),
  agent: z.discriminatedUnion('stream', [
    z.object({ ...step, stream: z.literal('lifecycle'), data: z.object({ phase: z.enum(['start', 'end', 'error']) }) }),
    z.object({ ...step, stream: z.literal('assistant'), data: z.object({ delta: z.string(), text: z.string() }) }),
    z.object({
      ...step,
      stream: z.literal('tool'),
      data: z.object({
        phase: z.enum(['start', 'update', 'result']),
        name: z.string(),
        toolCallId: z.string(),
        args: z.unknown().optional(),
        /** In an update, the end of the output so far. */
        result: z.string().optional(),
      }),
    }),
  ]),

  /** A message was stored. One from the assistant takes the place of the draft. */
  'session.message': z.object({ sessionKey: z.string(), message: ChatMessage }),
  /** The history was rewritten, by an edit, a retry or `/new`: fetch it again. */
  'session.rewound': z.object({ sessionKey: z.string() }),
  /** `listed` is false for a session that `sessions.list` leaves out: an empty chat, or a one-off API call. */
  'session.changed': z.object({ session: Session, listed: z.boolean() }),
  'session.deleted': z.object({ sessionKey: z.string() }),

  'exec.approval.requested': Approval,
  'exec.approval.resolved': z.object({ id: z.string(), decision: ApprovalOutcome }),

  'models.signIn': z.object({ url: z.string() }),
  /** The settings, and so perhaps the list of models, changed. */
  'config.changed': z.object({}),
  'files.changed': z.object({ path: z.string() }),
  'skills.changed': z.object({}),
  /** The rules, proposals, outside text, audit trail, spending or secrets changed. At most a few a second. */
  'activity.changed': z.object({}),
  'changes.changed': z.object({ turnId: z.string() }),
};

export type EventName = keyof typeof events;
export type Payload<E extends EventName> = z.output<(typeof events)[E]>;
export type Emit = <E extends EventName>(event: E, payload: Payload<E>) => void;
