import type { CredentialStore, Provider as PiProvider, ProviderStreams } from '@earendil-works/pi-ai';
import { anthropicMessagesApi } from '@earendil-works/pi-ai/api/anthropic-messages.lazy';
import { azureOpenAIResponsesApi } from '@earendil-works/pi-ai/api/azure-openai-responses.lazy';
import { bedrockConverseStreamApi } from '@earendil-works/pi-ai/api/bedrock-converse-stream.lazy';
import { googleGenerativeAIApi } from '@earendil-works/pi-ai/api/google-generative-ai.lazy';
import { lazyApi } from '@earendil-works/pi-ai/api/lazy';
import { openAICompletionsApi } from '@earendil-works/pi-ai/api/openai-completions.lazy';
import { openAIResponsesApi } from '@earendil-works/pi-ai/api/openai-responses.lazy';
import { registerLazyBedrockProvider } from '@earendil-works/pi-ai/lazy-bedrock-provider';
import { registerLazyOAuthFlows } from '@earendil-works/pi-ai/lazy-oauth';
import { createModels, createProvider } from '@earendil-works/pi-ai/models';
import type { Env } from '../config/paths.ts';
import type { ProviderSettings } from '../config/schema.ts';
import { Refusal } from '../protocol/frames.ts';
import { KNOWN, providerName } from './known.ts';
import { type Abilities, assumedWindow, describeModel, listModels, type Server, withoutV1 } from './servers.ts';
import { FREE, type Model } from './types.ts';

const REMEMBER_ABILITIES_MS = 5 * 60_000;
/** pi refuses to send a request with no key at all, and servers that need none ignore this one. */
const NO_KEY = 'none';

const apis = (): Record<NonNullable<ProviderSettings['api']>, ProviderStreams> => ({
  'openai-completions': openAICompletionsApi(),
  'openai-responses': openAIResponsesApi(),
  'anthropic-messages': anthropicMessagesApi(),
  'google-generative-ai': googleGenerativeAIApi(),
  'azure-openai-responses': azureOpenAIResponsesApi(),
  'bedrock-converse-stream': bedrockConverseStreamApi(),
  ollama: lazyApi(async () => (await import('./ollama.ts')).ollamaApi),
});

export type Provider = Awaited<ReturnType<typeof openProvider>>;

/** One provider: pi's knowledge of it, or what its server says, with the owner's settings on top. */
export async function openProvider(id: string, settings: ProviderSettings, credentials: CredentialStore, env: Env) {
  registerLazyBedrockProvider();
  registerLazyOAuthFlows();
  const known = KNOWN.get(id);
  const builtIn = await known?.load?.();
  const catalogue = builtIn?.getModels() ?? [];
  const typical = catalogue.find((model) => model.id === known?.defaultModel) ?? catalogue[0];
  const api = settings.api ?? known?.api ?? typical?.api ?? 'openai-completions';
  const ownUrl = (settings.baseUrl ?? (id === 'ollama' ? ollamaHost(env) : undefined) ?? known?.localUrl)?.replace(
    /\/+$/,
    '',
  );
  if (!builtIn && !ownUrl) {
    throw new Refusal(
      `Limpet knows no provider called "${id}". Connect it in Settings, or set models.providers.${id}.baseUrl.`,
    );
  }

  const pi = createModels({
    credentials,
    identity: { attribution: null },
    // With this token pi would present itself as Claude Code, which Anthropic's terms reserve for its own apps.
    authContext: {
      env: async (name) => (name === 'ANTHROPIC_OAUTH_TOKEN' ? undefined : env[name]),
      fileExists: async () => false,
    },
  });
  const keyless: PiProvider['auth'] = {
    apiKey: { name: id, resolve: async ({ credential }) => ({ auth: { apiKey: credential?.key ?? NO_KEY } }) },
  };
  pi.setProvider(
    builtIn && !settings.api
      ? builtIn
      : createProvider({ id, auth: builtIn?.auth ?? keyless, models: [], api: apis() }),
  );

  async function server(): Promise<Server> {
    const key = settings.apiKey ?? (await pi.getAuth(id))?.auth.apiKey ?? NO_KEY;
    return { id, api, baseUrl: ownUrl ?? '', headers: { authorization: `Bearer ${key}`, ...settings.headers } };
  }

  const described = new Map<string, { until: number; abilities: Abilities }>();
  async function abilities(modelId: string): Promise<Abilities> {
    const remembered = described.get(modelId);
    if (remembered && remembered.until > Date.now()) return remembered.abilities;
    const found = await describeModel(await server(), modelId).catch(() => undefined);
    const abilities = found ?? remembered?.abilities ?? {};
    // A server that is down may be up by the next message.
    described.set(modelId, { until: Date.now() + (found ? REMEMBER_ABILITIES_MS : 5000), abilities });
    return abilities;
  }

  function assemble(modelId: string, told: Abilities = {}): Model {
    const listed = catalogue.find((model) => model.id === modelId);
    const chosen = settings.models.find((model) => model.id === modelId);
    const modelApi = settings.api ?? listed?.api ?? api;
    const baseUrl = ownUrl ?? listed?.baseUrl ?? builtIn?.baseUrl ?? typical?.baseUrl ?? '';
    return {
      ...(modelApi === listed?.api && listed),
      id: modelId,
      provider: id,
      api: modelApi,
      // Anthropic's SDK adds /v1 itself.
      baseUrl: modelApi === 'anthropic-messages' ? withoutV1(baseUrl) : baseUrl,
      name: chosen?.name ?? listed?.name ?? modelId,
      contextWindow: chosen?.contextWindow ?? listed?.contextWindow ?? told.contextWindow ?? assumedWindow(api),
      maxTokens: chosen?.maxTokens ?? listed?.maxTokens ?? 8192,
      reasoning: chosen?.reasoning ?? listed?.reasoning ?? told.reasoning ?? false,
      input: chosen?.input ?? listed?.input ?? told.input ?? typical?.input ?? ['text'],
      cost: chosen?.cost ?? listed?.cost ?? FREE,
      ...(settings.headers && { headers: { ...listed?.headers, ...settings.headers } }),
      ...(chosen?.compat && { compat: { ...listed?.compat, ...chosen.compat } }),
    } as Model;
  }

  const canBeAsked = !builtIn && (api === 'ollama' || api.startsWith('openai-'));

  async function model(modelId: string): Promise<Model> {
    const settled = api !== 'ollama' && settings.models.some((chosen) => chosen.id === modelId && chosen.contextWindow);
    return assemble(modelId, canBeAsked && !settled ? await abilities(modelId) : {});
  }

  /** The models that a server has. Throws if it cannot be reached. */
  const served = async () => (canBeAsked ? listModels(await server()) : []);

  return {
    id,
    name: providerName(id),
    settings,
    pi,
    model,
    served,

    /** Every model to offer in the picker. A server that is down offers those in the settings. */
    async models(): Promise<Model[]> {
      const chosen = settings.models.map((entry) => entry.id);
      const offered = builtIn ? catalogue.map((entry) => entry.id) : await served().catch(() => []);
      const ids = [...new Set([...chosen, ...offered])];
      return api === 'ollama'
        ? Promise.all(ids.map(model))
        : ids.map((each) => assemble(each, described.get(each)?.abilities));
    },
  };
}

/** OLLAMA_HOST is written as Ollama takes it: the scheme and the port may be left out. */
function ollamaHost(env: Env): string | undefined {
  const host = env.OLLAMA_HOST?.trim().replace(/0\.0\.0\.0|^(?=:\d)/, '127.0.0.1');
  if (!host || /^https?:/.test(host)) return host || undefined;
  return `http://${host}${/:\d+$/.test(host) ? '' : ':11434'}`;
}
