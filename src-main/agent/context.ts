import type { ImageContent, Message, TextContent, ToolCall } from '../models/types.ts';
import { head } from '../tools/clip.ts';
import {
  callsIn,
  type Entry,
  isAssistant,
  isToolResult,
  isUser,
  type PromptBody,
  type Stored,
  type Transcript,
  type UserBody,
} from './entries.ts';

const PRUNED_BYTES = 400;
const IMAGE_TOKENS = 1600;
/** On the safe side for English, and about right for Chinese. */
export const BYTES_PER_TOKEN = 3.5;

export const tokensIn = (text: string) => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

export interface Sent {
  entry: Entry;
  message: Message;
  tokens: number;
}

/**
 * The messages of a request. They depend only on stored entries, so each request extends the one before, byte for
 * byte, until a new prompt entry is stored. `promptAt` is that entry's position.
 */
export function messagesFor({ entries, positionOf }: Transcript, prompt: PromptBody, promptAt: number): Sent[] {
  const at = (id: string | undefined) => (id ? (positionOf(id) ?? -1) : -1);
  const prunedThrough = at(prompt.prunedThroughId);
  const noThinkingThrough = at(prompt.thinkingRefusedThroughId);
  const noImagesThrough = Math.max(prunedThrough, at(prompt.imagesRefusedThroughId));
  const sent: Sent[] = [];
  let unanswered: string[] = [];

  for (let index = Math.max(0, at(prompt.firstKeptId)); index < entries.length; index++) {
    const entry = entries[index] as Entry;
    const keepImages = index > noImagesThrough;
    let message: Message;
    if (isUser(entry)) {
      // A newer prompt already holds what an older message's changes said.
      message = userMessage(entry, index > promptAt, keepImages);
    } else if (isAssistant(entry)) {
      let { content } = entry.message;
      if (index <= noThinkingThrough) content = content.filter((block) => block.type !== 'thinking');
      if (index <= prunedThrough)
        content = content.map((block) => (block.type === 'toolCall' ? shortenCall(block) : block));
      if (content.length === 0) continue;
      // pi would drop a stopped reply, but the owner has read it.
      message = {
        ...entry.message,
        content,
        stopReason: entry.message.stopReason === 'aborted' ? 'stop' : entry.message.stopReason,
      };
      unanswered = callsIn(entry.message).map(({ id }) => id);
    } else if (isToolResult(entry) && unanswered.includes(entry.message.toolCallId)) {
      message = keepImages
        ? entry.message
        : { ...entry.message, content: entry.message.content.map((block) => lighten(block, index <= prunedThrough)) };
    } else continue;
    sent.push({ entry, message, tokens: estimate(message) });
  }
  return sent;
}

function userMessage(
  { message, lead, changes, files = [] }: Stored<UserBody>,
  withChanges: boolean,
  keepImages: boolean,
): Message {
  const [own, ...images] = message.content;
  const attached = files.map(({ path }) => `\n[Attached: ${path}]`).join('');
  const text = `${withChanges && changes ? `${changes.text}\n` : ''}${lead}\n${own.text}${attached}`;
  return { ...message, content: keepImages && images.length > 0 ? [{ type: 'text', text }, ...images] : text };
}

function lighten(block: TextContent | ImageContent, pruned: boolean): TextContent {
  if (block.type === 'image') return { type: 'text', text: '[Image left out.]' };
  return pruned ? { type: 'text', text: shorten(block.text) } : block;
}

const shorten = (text: string) =>
  text.length > PRUNED_BYTES ? `${head(text, PRUNED_BYTES)}\n[The rest was left out to make room.]` : text;

const shortenCall = (call: ToolCall): ToolCall => ({
  ...call,
  arguments: JSON.parse(
    JSON.stringify(call.arguments, (_, value: unknown) => (typeof value === 'string' ? shorten(value) : value)),
  ),
});

function estimate({ content }: Message): number {
  if (typeof content === 'string') return tokensIn(content) + 4;
  let tokens = 4;
  for (const block of content) {
    if (block.type === 'image') tokens += IMAGE_TOKENS;
    else
      tokens += tokensIn(
        block.type === 'text'
          ? block.text
          : block.type === 'thinking'
            ? block.thinking
            : JSON.stringify(block.arguments),
      );
  }
  return tokens;
}
