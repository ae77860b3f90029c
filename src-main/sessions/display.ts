import { type Entry, isAssistant, isToolResult, isUser } from '../agent/entries.ts';
import type { AssistantMessage } from '../models/types.ts';
import type { Block, ChatMessage } from '../protocol/shapes.ts';

/** Signatures and the like are for the provider alone. */
export const replyBlocks = (content: AssistantMessage['content']): Block[] =>
  content.flatMap((block): Block | [] => {
    if (block.type === 'text') return { type: 'text', text: block.text };
    if (block.type === 'thinking')
      return block.thinking && !block.redacted ? { type: 'thinking', thinking: block.thinking } : [];
    return { type: 'toolCall', id: block.id, name: block.name, arguments: block.arguments };
  });

/** An entry as the owner sees it, if they do. */
export function toChatMessage(entry: Entry): ChatMessage | undefined {
  const { id, timestamp } = entry;
  if (entry.type === 'notice')
    return {
      id,
      timestamp,
      role: 'system',
      level: entry.level,
      content: [
        ...(entry.text ? [{ type: 'text' as const, text: entry.text }] : []),
        ...(entry.card ? [entry.card] : []),
      ],
    };
  if (isAssistant(entry)) {
    const { content, provider, model, usage, stopReason: reason } = entry.message;
    const stopReason = reason === 'toolUse' || reason === 'length' || reason === 'aborted' ? reason : 'stop';
    return {
      id,
      timestamp,
      role: 'assistant',
      content: replyBlocks(content),
      model: `${provider}/${model}`,
      cost: usage.cost.total,
      tokens: usage.totalTokens,
      stopReason,
    };
  }
  if (!isUser(entry) && !isToolResult(entry)) return undefined;
  const content = entry.message.content.map(
    (block, index): Block => (block.type === 'text' ? { type: 'text', text: block.text } : { type: 'image', index }),
  );
  if (isToolResult(entry)) {
    const { toolCallId, isError } = entry.message;
    return { id, timestamp, role: 'toolResult', content, toolCallId, isError, approval: entry.approval };
  }
  const files = (entry.files ?? [])
    .filter(({ image }) => !image)
    .map(({ fileName, path }): Block => ({ type: 'file', fileName, path }));
  return { id, timestamp, role: 'user', content: [...content, ...files] };
}
