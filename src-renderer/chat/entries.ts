import type { Approval, Block, ChatMessage, Draft } from '../../src-main/protocol/shapes.ts';

export type MessageFrom<Role> = Extract<ChatMessage, { role: Role }>;
export type ToolCall = Extract<Block, { type: 'toolCall' }>;
export type ToolResult = MessageFrom<'toolResult'>;

/** One item of the list. The results of tools are drawn with the reply that called them. */
export interface Entry {
  message: Exclude<ChatMessage, ToolResult> | Draft;
  results: ToolResult[];
  /** The id of the message before it. A draft has no id, and this is the same once it is stored. */
  after: string | undefined;
  /** What the model has used since the owner's last message, this reply included. */
  turn?: { tokens: number; cost: number };
}

const UNSPENT = { tokens: 0, cost: 0 };

export function toEntries(messages: ChatMessage[]): Entry[] {
  const entries: Entry[] = [];
  let caller: Entry | undefined;
  let turn = UNSPENT;
  for (const [index, message] of messages.entries()) {
    if (message.role === 'toolResult') {
      // By position first, since some models use the same call id in every reply.
      caller?.results.push(message);
      continue;
    }
    if (message.role === 'user') turn = UNSPENT;
    if (message.role === 'assistant') turn = { tokens: turn.tokens + message.tokens, cost: turn.cost + message.cost };
    const entry = { message, results: [], after: messages[index - 1]?.id, turn };
    entries.push(entry);
    if (message.role === 'assistant') caller = entry;
  }
  return entries;
}

export const resultOf = (entry: Entry, call: ToolCall) =>
  entry.results.find(({ toolCallId }) => toolCallId === call.id);

/** Tools run in order, so the one at work is the latest reply's first call without a result. */
export function currentCall(entries: Entry[]): ToolCall | undefined {
  const latest = entries.findLast(({ message }) => message.role !== 'system');
  return latest?.message.content.find(
    (block): block is ToolCall => block.type === 'toolCall' && !resultOf(latest, block),
  );
}

export const approvalFor = (pending: Approval[], sessionKey: string, call: ToolCall | undefined) =>
  call && pending.find(({ request }) => request.sessionKey === sessionKey && request.toolCallId === call.id);
