import { isIP } from 'node:net';
import { z } from 'zod';
import { gist } from './failure.ts';

const PROBE_TIMEOUT_MS = 2000;
const LIST_TIMEOUT_MS = 10_000;

/** Ollama's own default can be 4,096 tokens, and a model's full window can take more memory than the computer has. */
const OLLAMA_WINDOW = 16_384;

/** A server that pi has no catalogue for, and that is asked what it offers. */
export interface Server {
  id: string;
  baseUrl: string;
  api: string;
  headers: Record<string, string>;
}

export interface Abilities {
  contextWindow?: number | undefined;
  reasoning?: boolean;
  input?: ('text' | 'image')[];
}

export function isLocal(baseUrl: string): boolean {
  const host = URL.canParse(baseUrl) ? new URL(baseUrl).hostname : '';
  if (isIP(host) === 4)
    return /^(127|10|0|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\./.test(host);
  return /^(\[::1\]|\[f[cd].*|[^.:]+|.*\.(local|lan|internal|ts\.net))$/.test(host);
}

export const withoutV1 = (baseUrl: string) => baseUrl.replace(/(\/v1)?\/*$/, '');

async function get<T>(server: Server, url: string, shape: z.ZodType<T>, body?: unknown): Promise<T> {
  const response = await fetch(url, {
    signal: AbortSignal.timeout(isLocal(url) ? PROBE_TIMEOUT_MS : LIST_TIMEOUT_MS),
    headers: { ...server.headers, 'content-type': 'application/json' },
    ...(body ? { method: 'POST', body: JSON.stringify(body) } : {}),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${response.status} ${gist(text)}`);
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    throw new Error('it did not answer with a list of models');
  }
}

const size = z.number().positive().optional().catch(undefined);
const Listing = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      type: z.string().optional().catch(undefined),
      // LM Studio, vLLM, and most hosted routers.
      loaded_context_length: size,
      max_model_len: size,
      context_length: size,
    }),
  ),
});

const listing = (server: Server) =>
  get(
    server,
    server.id === 'lmstudio' ? `${withoutV1(server.baseUrl)}/api/v0/models` : `${server.baseUrl}/models`,
    Listing,
  ).catch((error: unknown) => {
    if (server.id !== 'lmstudio') throw error;
    return get(server, `${server.baseUrl}/models`, Listing);
  });

/** The ids of its chat models. */
export async function listModels(server: Server): Promise<string[]> {
  const Tags = z.object({ models: z.array(z.object({ name: z.string() })) });
  const ids =
    server.api === 'ollama'
      ? (await get(server, `${withoutV1(server.baseUrl)}/api/tags`, Tags)).models.map(({ name }) => name)
      : (await listing(server)).data.map(({ id }) => id);
  return ids.filter((id) => !/embed|rerank|minilm|(^|\/)bge-/i.test(id));
}

export async function describeModel(server: Server, id: string): Promise<Abilities> {
  if (server.api === 'ollama') return describeOllamaModel(server, id);
  const entry = (await listing(server)).data.find((model) => model.id === id);
  const listed = entry?.loaded_context_length ?? entry?.max_model_len ?? entry?.context_length;
  if (listed || !isLocal(server.baseUrl))
    return { contextWindow: listed, ...(entry?.type === 'vlm' && { input: ['text', 'image'] }) };
  // llama.cpp tells the window that it was started with only here.
  const Props = z.object({
    default_generation_settings: z.object({ n_ctx: size }),
    modalities: z.object({ vision: z.boolean() }).optional(),
  });
  const props = await get(server, `${withoutV1(server.baseUrl)}/props`, Props).catch(() => undefined);
  return {
    contextWindow: props?.default_generation_settings.n_ctx,
    ...(props?.modalities?.vision && { input: ['text', 'image'] }),
  };
}

async function describeOllamaModel(server: Server, model: string): Promise<Abilities> {
  const Shown = z.object({
    capabilities: z.array(z.string()).catch([]),
    parameters: z.string().catch(''),
    model_info: z.record(z.string(), z.unknown()).catch({}),
  });
  const shown = await get(server, `${withoutV1(server.baseUrl)}/api/show`, Shown, { model });
  const trained = Number(Object.entries(shown.model_info).find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1]);
  const fromModelfile = Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters)?.[1]);
  return {
    contextWindow: fromModelfile || Math.min(trained || OLLAMA_WINDOW, OLLAMA_WINDOW),
    reasoning: shown.capabilities.includes('thinking'),
    input: shown.capabilities.includes('vision') ? ['text', 'image'] : ['text'],
  };
}

/** For a server that does not say. Too large a guess mends itself, since the server then refuses the request. */
export const assumedWindow = (api: string) => (api === 'ollama' ? OLLAMA_WINDOW : 128_000);
