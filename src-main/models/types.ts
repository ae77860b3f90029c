import type { Api, AssistantMessage, Model as PiModel } from '@earendil-works/pi-ai';

export type {
  AssistantMessage,
  Context,
  ImageContent,
  Message,
  TextContent,
  ToolCall,
  ToolResultMessage,
} from '@earendil-works/pi-ai';

export type Model = PiModel<Api>;

export const modelId = (model: Model) => `${model.provider}/${model.id}`;

export const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export function emptyReply(model: Pick<Model, 'api' | 'provider' | 'id'>): AssistantMessage {
  const usage = { ...FREE, totalTokens: 0, cost: { ...FREE, total: 0 } };
  return {
    role: 'assistant',
    content: [],
    api: model.api,
    provider: model.provider,
    model: model.id,
    usage,
    stopReason: 'pending',
    timestamp: Date.now(),
  };
}

export const textOf = (content: readonly { type: string; text?: string }[]) =>
  content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
