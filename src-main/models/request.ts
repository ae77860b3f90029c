import { clampThinkingLevel } from '@earendil-works/pi-ai/models';
import type { Config } from '../config/schema.ts';
import type { ThinkingLevel } from '../protocol/shapes.ts';
import { classify, type HttpResponse, inWords, ModelFailure } from './failure.ts';
import { geminiSignatures } from './gemini-signatures.ts';
import type { Provider } from './provider.ts';
import { isLocal } from './servers.ts';
import type { AssistantMessage, Context, Model } from './types.ts';

export interface Request {
  context: Context;
  /** The room that the context leaves for the reply. */
  maxTokens: number;
  thinking: ThinkingLevel;
  sessionId?: string;
  signal: AbortSignal;
  /** Called with the reply so far. The object is reused. */
  onDraft?(partial: AssistantMessage): void;
}

export const timeoutFor = ({ models }: Config, provider: Provider, model: Model) =>
  1000 *
  (provider.settings.timeoutSeconds ?? (isLocal(model.baseUrl) ? models.localTimeoutSeconds : models.timeoutSeconds));

/** One request to one model. Returns what there is of the reply if it is stopped; else throws a `ModelFailure`. */
export async function requestReply(
  provider: Provider,
  model: Model,
  request: Request,
  timeoutMs: number,
): Promise<AssistantMessage> {
  const giveUp = new AbortController();
  const stop = () => giveUp.abort();
  const silence = setTimeout(stop, timeoutMs);
  request.signal.addEventListener('abort', stop);
  if (request.signal.aborted) stop();
  const signatures =
    model.api === 'openai-completions' ? geminiSignatures(request.context.messages, model.id) : undefined;
  const thinking = clampThinkingLevel(model, request.thinking);
  let response: HttpResponse | undefined;

  // pi holds back 4,096 tokens of any window, which leaves a small model one token to answer in. 0 turns that off.
  const sized = { ...model, contextWindow: 0, maxTokens: Math.min(model.maxTokens, request.maxTokens) };
  const stream = provider.pi.streamSimple(sized, request.context, {
    apiKey: provider.settings.apiKey || undefined,
    reasoning: thinking === 'off' ? undefined : thinking,
    sessionId: request.sessionId,
    signal: giveUp.signal,
    // Our own timer is the one that fires, since it can tell silence from a long reply.
    timeoutMs: timeoutMs + 5000,
    maxRetries: 0,
    ...(model.api === 'ollama' && { samplingParams: { num_ctx: model.contextWindow } }),
    onPayload: signatures?.onPayload,
    onResponse(received) {
      response = received;
    },
    onProviderStreamEvent(chunk) {
      silence.refresh();
      signatures?.onProviderStreamEvent(chunk);
    },
  });
  try {
    for await (const event of stream) {
      silence.refresh();
      if (event.type === 'text_delta' || event.type === 'thinking_delta') request.onDraft?.(event.partial);
    }
  } finally {
    clearTimeout(silence);
    request.signal.removeEventListener('abort', stop);
  }

  const reply = await stream.result();
  if (reply.stopReason !== 'error' && reply.stopReason !== 'aborted') {
    signatures?.keepIn(reply);
    return reply;
  }
  if (request.signal.aborted) return { ...reply, stopReason: 'aborted' };
  if (giveUp.signal.aborted) {
    throw new ModelFailure(
      'silent',
      `${provider.name} sent nothing for ${inWords(timeoutMs)}. If the model is just slow, raise the timeout in Settings.`,
    );
  }
  throw classify(reply, response, model);
}
