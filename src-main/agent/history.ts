import { Refusal } from '../protocol/frames.ts';
import type { Attachment, ThinkingLevel } from '../protocol/shapes.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Briefing } from './briefing.ts';
import { messageBytes } from './budget.ts';
import {
  callsIn,
  type Entry,
  isAssistant,
  isPrompt,
  isToolResult,
  isUser,
  type Transcript,
  type UserBody,
} from './entries.ts';
import { takeIn } from './intake.ts';
import { changesSince, newPrompt, type Sections } from './prompt.ts';

/** What starts or joins a turn. Its id becomes the id of its transcript entry, which is how a restart matches them. */
export type Input = { id: string; thinking?: ThinkingLevel | undefined } & (
  | { kind: 'retry' }
  | {
      kind: 'message';
      text: string;
      attachments?: Attachment[] | undefined;
      /** The id of the user message that this one is an edit of. */
      replaces?: string | undefined;
      /** The calling program's own system prompt. */
      instructions?: string | undefined;
    }
);

const STEERING =
  '(Sent while you were working. Take it into account, and still finish the earlier task unless it says otherwise.)';

const STOPPED = '(The owner stopped the request before this one. Do not go on with it unless asked to.)';

export interface Surroundings {
  briefing: Briefing;
  sections: Sections;
  workspace: Workspace;
  contextWindow: number;
}

/** Writes an input to the transcript, unless it is there already. */
export function record(
  transcript: Transcript,
  input: Input,
  { briefing, sections, workspace, contextWindow }: Surroundings,
  steering = false,
): void {
  if (transcript.positionOf(input.id) !== undefined) return;
  const { entries } = transcript;
  if (input.kind === 'retry') {
    transcript.append({ type: 'rewind' }, { id: input.id, parentId: retryPoint(entries).id });
    // There is no new message for a change to ride on.
    if (changesSince(lastSeen(entries, entries.length), sections))
      transcript.append(newPrompt(sections, entries.findLast(isPrompt)));
    return;
  }

  if (!entries.some(isPrompt)) transcript.append(newPrompt(sections));
  // If the message to edit has gone meanwhile, this one is simply the next.
  const position = transcript.positionOf(input.replaces ?? '') ?? entries.length;
  const replaced = entries[position];
  const followsStop =
    entries.findLast(({ type }, index) => index < position && (type === 'stop' || type === 'message'))?.type === 'stop';

  const body: UserBody = {
    type: 'message',
    ...takeIn(
      input.text,
      input.attachments ?? [],
      () => workspace.ownFolder('attachments', briefing.today()),
      messageBytes(contextWindow),
    ),
    lead: [briefing.stamp(), steering && STEERING, followsStop && STOPPED].filter(Boolean).join('\n'),
    changes: changesSince(lastSeen(entries, position), sections),
    ...(steering && { steering }),
  };
  if (replaced && isUser(replaced) && replaced.files) {
    const [, ...images] = replaced.message.content;
    body.files = [...replaced.files, ...(body.files ?? [])];
    body.message.content.splice(1, 0, ...images);
  }
  transcript.append(body, { id: input.id, parentId: entries[position - 1]?.id ?? null });
}

/** When a message could not be prepared, its words are still kept, and can be retried. */
export function recordBare(transcript: Transcript, input: Input): void {
  if (input.kind !== 'message' || transcript.positionOf(input.id) !== undefined) return;
  const message: UserBody['message'] = {
    role: 'user',
    content: [{ type: 'text', text: input.text }],
    timestamp: Date.now(),
  };
  transcript.append({ type: 'message', message, lead: '' }, { id: input.id });
}

function lastSeen(entries: readonly Entry[], before: number) {
  for (let index = before - 1; index >= 0; index--) {
    const entry = entries[index] as Entry;
    if (isPrompt(entry)) return entry.seen;
    if (isUser(entry) && entry.changes) return entry.changes.seen;
  }
  return {};
}

/** A finished answer is made afresh. An unfinished turn keeps the tool calls that it has made. */
function retryPoint(entries: readonly Entry[]): Entry {
  const point = entries.findLast((entry) => isUser(entry) || (!finalReply(entries) && isToolResult(entry)));
  if (!point) throw new Refusal('There is no message to retry yet.');
  return point;
}

/** The reply that ends the transcript, if its last turn was finished. */
export function finalReply(entries: readonly Entry[]) {
  const last = entries.findLast((entry) => entry.type === 'message');
  return last && isAssistant(last) && last.message.stopReason !== 'aborted' && callsIn(last.message).length === 0
    ? last.message
    : undefined;
}

/** After a crash, gives each call without a result one. None is run again. */
export function settleOpenCalls(transcript: Transcript): void {
  const { entries } = transcript;
  const position = entries.findLastIndex((entry) => isUser(entry) || isAssistant(entry));
  const last = entries[position];
  if (!last || !isAssistant(last)) return;
  const answered = entries.slice(position).filter(isToolResult).length;
  for (const [index, { id, name }] of callsIn(last.message).slice(answered).entries()) {
    // Calls run one at a time, so only the first can have started.
    const text =
      index === 0
        ? 'Outcome unknown: Limpet stopped during this call. Check what happened before you repeat it.'
        : 'Not run: Limpet stopped first.';
    const content = [{ type: 'text' as const, text }];
    transcript.append({
      type: 'message',
      message: { role: 'toolResult', toolCallId: id, toolName: name, content, isError: true, timestamp: Date.now() },
    });
  }
}
