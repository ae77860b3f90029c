import type { Provider } from '@earendil-works/pi-ai';
import type { ProviderSettings } from '../config/schema.ts';

export interface KnownProvider {
  name: string;
  /** pi's catalogue, prices and sign-in for it. Each is its own chunk, loaded when first used. */
  load?(): Promise<Provider>;
  defaultModel?: string;
  keyVariable?: string;
  keyUrl?: string;
  /** Offered only where the provider lets other apps use the account. */
  signIn?: string;
  /** Set for a provider whose address differs from user to user. */
  exampleUrl?: string;
  /** Where a local server listens as installed. */
  localUrl?: string;
  /** For models that are not in the catalogue. */
  api?: ProviderSettings['api'];
}

export const KNOWN: ReadonlyMap<string, KnownProvider> = new Map(
  Object.entries<KnownProvider>({
    anthropic: {
      name: 'Anthropic',
      load: async () => (await import('@earendil-works/pi-ai/providers/anthropic')).anthropicProvider(),
      defaultModel: 'claude-sonnet-5-6',
      keyVariable: 'ANTHROPIC_API_KEY',
      keyUrl: 'https://console.anthropic.com/settings/keys',
    },
    openai: {
      name: 'OpenAI',
      load: async () => (await import('@earendil-works/pi-ai/providers/openai')).openaiProvider(),
      defaultModel: 'gpt-6.1-terra',
      keyVariable: 'OPENAI_API_KEY',
      keyUrl: 'https://platform.openai.com/api-keys',
      signIn: 'Sign in with ChatGPT',
    },
    google: {
      name: 'Google Gemini',
      load: async () => (await import('@earendil-works/pi-ai/providers/google')).googleProvider(),
      defaultModel: 'gemini-flash-latest',
      keyVariable: 'GEMINI_API_KEY',
      keyUrl: 'https://aistudio.google.com/apikey',
    },
    openrouter: {
      name: 'OpenRouter',
      load: async () => (await import('@earendil-works/pi-ai/providers/openrouter')).openrouterProvider(),
      defaultModel: 'anthropic/claude-sonnet-5.6',
      keyVariable: 'OPENROUTER_API_KEY',
      keyUrl: 'https://openrouter.ai/keys',
      signIn: 'Sign in with OpenRouter',
      api: 'openai-completions',
    },
    ollama: { name: 'Ollama', localUrl: 'http://127.0.0.1:11434', api: 'ollama' },
    lmstudio: { name: 'LM Studio', localUrl: 'http://127.0.0.1:1234/v1' },
    azure: {
      name: 'Azure OpenAI',
      load: async () => (await import('@earendil-works/pi-ai/providers/azure')).azureProvider(),
      keyVariable: 'AZURE_OPENAI_API_KEY',
      exampleUrl: 'https://my-resource.openai.azure.com',
    },
    'amazon-bedrock': {
      name: 'Amazon Bedrock',
      load: async () => (await import('@earendil-works/pi-ai/providers/amazon-bedrock')).amazonBedrockProvider(),
      defaultModel: 'global.anthropic.claude-sonnet-5-5',
      keyVariable: 'AWS_BEARER_TOKEN_BEDROCK',
    },
    custom: { name: 'OpenAI-compatible server', exampleUrl: 'http://127.0.0.1:8080/v1' },
  }),
);

export const providerName = (id: string) => KNOWN.get(id)?.name ?? id;
