import { randomUUID } from 'node:crypto';
import type {
  AssistantMessageEventStream,
  JsonObject,
  ProviderStreams,
  SimpleStreamOptions,
  TranscriptContext,
} from '@earendil-works/pi-ai';
import { transformMessages } from '@earendil-works/pi-ai/api/transform-messages';
import { withCauseDetail } from '@earendil-works/pi-ai/utils/error-body';
import { createAssistantMessageEventStream } from '@earendil-works/pi-ai/utils/event-stream';
import { getCurrentSystemPrompt, getCurrentTools } from '@earendil-works/pi-ai/utils/transcript';
import { withoutV1 } from './servers.ts';
import { type AssistantMessage, emptyReply, type Message, type Model, textOf } from './types.ts';

interface Chunk {
  error?: string;
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: JsonObject } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

/** Ollama's own API, since its OpenAI-style one cannot set the context window. The window comes as `num_ctx`. */
export const ollamaApi: ProviderStreams = { stream, streamSimple: stream };

function stream(
  model: Model,
  context: TranscriptContext,
  options: SimpleStreamOptions = {},
): AssistantMessageEventStream {
  const events = createAssistantMessageEventStream();
  const reply = emptyReply(model);
  chat(model, context, options, reply, events).catch((error: Error) => {
    const reason = options.signal?.aborted ? 'aborted' : 'error';
    events.push({
      type: 'error',
      reason,
      error: { ...reply, stopReason: reason, errorMessage: withCauseDetail(error) },
    });
  });
  return events;
}

async function chat(
  model: Model,
  context: TranscriptContext,
  options: SimpleStreamOptions,
  reply: AssistantMessage,
  events: AssistantMessageEventStream,
) {
  const response = await fetch(`${withoutV1(model.baseUrl)}/api/chat`, {
    method: 'POST',
    signal: options.signal,
    headers: { 'content-type': 'application/json', authorization: `Bearer ${options.apiKey}`, ...model.headers },
    body: JSON.stringify({
      model: model.id,
      stream: true,
      // Else Ollama drops the start of a long chat without a word.
      truncate: false,
      options: { num_predict: model.maxTokens, ...options.samplingParams },
      ...(model.reasoning && { think: options.reasoning !== undefined }),
      tools: getCurrentTools(context.messages).map((tool) => ({ type: 'function', function: tool })),
      messages: [
        { role: 'system', content: getCurrentSystemPrompt(context.messages) },
        ...transformMessages(context.messages, model).flatMap(toOllama),
      ],
    }),
  });
  await options.onResponse?.({ status: response.status, headers: Object.fromEntries(response.headers) }, model);
  if (!response.ok || !response.body) throw new Error(`${response.status} ${await response.text()}`);
  events.push({ type: 'start', partial: reply });

  let unfinished = '';
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (unfinished + text).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines.filter(Boolean)) {
      const chunk = JSON.parse(line) as Chunk;
      if (chunk.error) throw new Error(chunk.error);
      absorb(chunk, reply);
      events.push({
        type: 'text_delta',
        contentIndex: reply.content.length - 1,
        delta: chunk.message?.content ?? '',
        partial: reply,
      });
      if (!chunk.done) continue;
      const { prompt_eval_count: input = 0, eval_count: output = 0 } = chunk;
      const called = reply.content.some((block) => block.type === 'toolCall');
      const reason = chunk.done_reason === 'length' ? 'length' : called ? 'toolUse' : 'stop';
      const usage = { ...reply.usage, input, output, totalTokens: input + output };
      return events.push({ type: 'done', reason, message: { ...reply, usage, stopReason: reason } });
    }
  }
  throw new Error('The stream ended without its last message');
}

function absorb({ message = {} }: Chunk, { content }: AssistantMessage): void {
  const { thinking, content: text, tool_calls: calls = [] } = message;
  const last = content.at(-1);
  if (thinking && last?.type === 'thinking') last.thinking += thinking;
  else if (thinking) content.push({ type: 'thinking', thinking });
  if (text && !thinking && last?.type === 'text') last.text += text;
  else if (text) content.push({ type: 'text', text });
  for (const { id, function: call } of calls) {
    content.push({
      type: 'toolCall',
      id: id ?? `call_${randomUUID().slice(0, 8)}`,
      name: call.name,
      arguments: call.arguments ?? {},
    });
  }
}

function toOllama(message: Message): object[] {
  if (message.role === 'system') return [];
  if (typeof message.content === 'string') return [{ role: 'user', content: message.content }];
  const content = textOf(message.content);
  if (message.role === 'assistant') {
    const thinking = message.content.flatMap((block) => (block.type === 'thinking' ? block.thinking : [])).join('');
    const calls = message.content.filter((block) => block.type === 'toolCall');
    const toolCalls = calls.map(({ id, name, arguments: args }) => ({ id, function: { name, arguments: args } }));
    return [
      { role: 'assistant', content, ...(thinking && { thinking }), ...(calls.length > 0 && { tool_calls: toolCalls }) },
    ];
  }
  const images = message.content.flatMap((block) => (block.type === 'image' ? block.data : []));
  const role =
    message.role === 'user'
      ? { role: 'user' }
      : { role: 'tool', tool_name: message.toolName, tool_call_id: message.toolCallId };
  return [{ ...role, content, ...(images.length > 0 && { images }) }];
}
