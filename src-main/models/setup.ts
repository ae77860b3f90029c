import { randomUUID } from 'node:crypto';
import { InMemoryCredentialStore } from '@earendil-works/pi-ai';
import { withCauseDetail } from '@earendil-works/pi-ai/utils/error-body';
import type { Change } from '../config/edit.ts';
import { Config, type ProviderSettings } from '../config/schema.ts';
import { messageOf, Refusal } from '../protocol/frames.ts';
import type { ParsedParams, Result } from '../protocol/methods.ts';
import type { KeyStorage, ProviderOffer } from '../protocol/shapes.ts';
import { KNOWN, type KnownProvider, providerName } from './known.ts';
import { openProvider, type Provider } from './provider.ts';
import { type Providers, type ProvidersOptions, secretName, split } from './providers.ts';
import { requestReply, timeoutFor } from './request.ts';
import { type Model, modelId } from './types.ts';

const SIGN_IN_TIMEOUT_MS = 10 * 60_000;
/** The instructions take about 1,500 tokens, and the reply needs room too. */
const SMALLEST_USEFUL_WINDOW = 6000;

export interface SetupOptions extends ProvidersOptions {
  providers: Providers;
}

export type ModelSetup = ReturnType<typeof createModelSetup>;

/** First run and Settings: finding, testing and saving a way to reach a model. */
export function createModelSetup({ providers, config, secrets, redactor, env }: SetupOptions) {
  let signingIn: AbortController | undefined;
  const settingsOf = (id: string): ProviderSettings =>
    new Map(Object.entries(config.current.models.providers)).get(id) ?? { models: [] };

  async function keyStorage(id: string): Promise<KeyStorage> {
    return settingsOf(id).apiKey ? 'config' : ((await secrets.where(secretName(id))) ?? 'none');
  }

  async function offer(id: string, known: KnownProvider): Promise<ProviderOffer> {
    const { name, defaultModel, keyUrl, signIn, keyVariable, localUrl, exampleUrl } = known;
    const models = localUrl
      ? await providers
          .get(id)
          .then((provider) => provider.served())
          .catch(() => [])
      : [];
    const { primary, fallbacks } = config.current.agents.defaults.model;
    const storage = await keyStorage(id);
    const inUse =
      [primary, ...fallbacks].some((model) => model?.startsWith(`${id}/`)) || settingsOf(id).models.length > 0;
    const variable = [keyVariable, ...(id === 'amazon-bedrock' ? ['AWS_PROFILE', 'AWS_ACCESS_KEY_ID'] : [])].find(
      (each) => each && env[each],
    );
    return {
      id,
      name,
      apiKey: localUrl ? 'none' : known.load && id !== 'amazon-bedrock' ? 'required' : 'optional',
      baseUrl: exampleUrl ? 'required' : localUrl ? 'optional' : 'none',
      model: known.load && !defaultModel ? 'required' : 'optional',
      exampleUrl: exampleUrl ?? localUrl,
      defaultModel,
      keyUrl,
      signIn,
      ...(variable && defaultModel && { found: `Found ${variable}` }),
      ...(models.length > 0 && {
        found: `Running, with ${models.length} model${models.length > 1 ? 's' : ''}`,
        models,
      }),
      ...((storage !== 'none' || inUse) && { connected: storage }),
    };
  }

  async function chooseModel(provider: Provider, wanted: string | undefined): Promise<Model> {
    const named = wanted || provider.settings.models[0]?.id || KNOWN.get(provider.id)?.defaultModel;
    if (named) return provider.model(named);
    const [first] = await provider.served().catch((error: Error) => {
      if (/^40[13] /.test(error.message))
        throw new Refusal(`${provider.name} did not accept your key. (${error.message})`);
      throw new Refusal(
        `${provider.name} did not list its models (${withCauseDetail(error)}). Check that it is running, and its address and key.`,
      );
    });
    if (!first) throw new Refusal(`${provider.name} has no model to chat with. Add one there, or name one here.`);
    return provider.model(first);
  }

  /** Offers a tool, so that a model which cannot take any is refused now and not at the first message. */
  async function test(provider: Provider, model: Model): Promise<void> {
    const context = {
      systemPrompt: 'This is a connection test.',
      messages: [{ role: 'user' as const, content: 'Say OK.', timestamp: Date.now() }],
      tools: [
        {
          name: 'read',
          description: 'Not needed.',
          parameters: { type: 'object', properties: { path: { type: 'string' } } },
        },
      ],
    };
    const request = { context, maxTokens: 64, thinking: 'off' as const, signal: new AbortController().signal };
    await requestReply(provider, model, request, timeoutFor(config.current, provider, model)).catch(
      (failure: unknown) => {
        throw new Refusal(messageOf(failure).replace(/ (Connect it again|Add one) in Settings\./, ''));
      },
    );
  }

  async function save(provider: Provider, model: Model, changes: Change[]): Promise<Result<'models.connect'>> {
    const { id, settings } = provider;
    const at = (key: string) => ['models', 'providers', id, key];
    if (settingsOf(id).apiKey && (await secrets.where(secretName(id)))) changes.push([at('apiKey'), undefined]);
    const inCatalogue = KNOWN.get(id)?.load && (await provider.models()).some((each) => each.id === model.id);
    if (!inCatalogue && settings.models.length === 0) changes.push([at('models'), [{ id: model.id }]]);
    if (!config.current.agents.defaults.model.primary)
      changes.push([['agents', 'defaults', 'model', 'primary'], modelId(model)]);
    await config.update(changes);
    const window = model.contextWindow.toLocaleString('en');
    const warning = `${model.name} holds only ${window} tokens, and Limpet's instructions take about 1,500. Give it a context window of 16,000 or more.`;
    return {
      model: modelId(model),
      keyStorage: await keyStorage(id),
      ...(model.contextWindow < SMALLEST_USEFUL_WINDOW && { warning }),
    };
  }

  return {
    async offers(): Promise<ProviderOffer[]> {
      const own = (await providers.connected()).filter((id) => !KNOWN.has(id));
      const others = own.map((id): [string, KnownProvider] => [id, { name: id, exampleUrl: settingsOf(id).baseUrl }]);
      return Promise.all([...KNOWN, ...others].map(([id, known]) => offer(id, known)));
    },

    async connect({
      provider: id,
      baseUrl,
      ...given
    }: ParsedParams<'models.connect'>): Promise<Result<'models.connect'>> {
      const known = KNOWN.get(id);
      const before = settingsOf(id);
      if (config.brokenProviders.has(id)) await providers.get(id);
      if (baseUrl && !Config.safeParse({ models: { providers: { [id]: { baseUrl } } } }).success) {
        throw new Refusal('The address must start with http:// or https://.');
      }
      if (!baseUrl && !before.baseUrl && (!known || known.exampleUrl))
        throw new Refusal(`Enter the address of ${providerName(id)}.`);
      // A key never follows a provider to a new address. Azure has no address until one is given.
      const moved = Boolean(baseUrl) && baseUrl !== before.baseUrl;
      const inherited = moved && (before.baseUrl || !known?.exampleUrl) ? {} : env;
      // A key found in the environment is stored too, since a launcher may start Limpet without it.
      const found = known?.keyVariable && (await keyStorage(id)) === 'none' && inherited[known.keyVariable];
      const key = given.apiKey || found || undefined;
      if (key && /[^\x21-\x7e]|^\{/.test(key))
        throw new Refusal('That key has a space or another character that keys do not have. Copy it again.');
      if (key?.startsWith('sk-ant-oat'))
        throw new Refusal(
          'That is a Claude subscription token, which Anthropic allows only in its own apps. Use an API key.',
        );
      redactor.add(key);

      const settings = {
        ...before,
        ...(moved && { baseUrl, apiKey: undefined, headers: undefined, models: [] }),
        ...(key && { apiKey: key }),
      };
      const provider = await openProvider(
        id,
        settings,
        moved ? new InMemoryCredentialStore() : providers.credentials,
        inherited,
      );
      const model = await chooseModel(provider, given.model);
      await test(provider, model);

      if (key) await providers.credentials.modify(id, async () => ({ type: 'api_key', key }));
      else if (moved) await providers.credentials.delete(id);
      const at = (name: string) => ['models', 'providers', id, name];
      return save(
        provider,
        model,
        moved
          ? [
              [at('baseUrl'), baseUrl],
              [at('apiKey'), undefined],
              [at('headers'), undefined],
            ]
          : [],
      );
    },

    async signIn(id: string, showPage: (url: string) => void): Promise<Result<'models.connect'>> {
      if (!KNOWN.get(id)?.signIn) throw new Refusal(`${providerName(id)} has no sign-in. Use a key.`);
      signingIn?.abort();
      signingIn = new AbortController();
      const signal = AbortSignal.any([signingIn.signal, AbortSignal.timeout(SIGN_IN_TIMEOUT_MS)]);
      const installation = (await secrets.get('installation id')) ?? randomUUID();
      await secrets.set('installation id', installation);
      const provider = await openProvider(
        id,
        { ...settingsOf(id), apiKey: undefined },
        new InMemoryCredentialStore(),
        env,
      );
      const credential = await provider.pi
        .login(
          id,
          'oauth',
          {
            signal,
            notify: (event) => event.type === 'auth_url' && showPage(event.url),
            // pi also offers to take a pasted code. That offer stays open until the browser comes back.
            prompt: (offer) =>
              new Promise((_, reject) =>
                (offer.signal ?? signal).addEventListener('abort', () => reject(new Error('closed'))),
              ),
          },
          { agentName: 'Limpet', getDeviceId: () => installation },
        )
        .catch((error: unknown) => {
          throw new Refusal(
            signal.aborted ? 'The sign-in was not finished.' : `The sign-in failed: ${messageOf(error)}`,
          );
        });
      const model = await chooseModel(provider, undefined);
      await test(provider, model);
      await providers.credentials.modify(id, async () => credential);
      return save(provider, model, []);
    },

    cancelSignIn: () => signingIn?.abort(),

    async disconnect(id: string): Promise<void> {
      const { primary, fallbacks } = config.current.agents.defaults.model;
      const [first, ...rest] = (primary ? [primary, ...fallbacks] : fallbacks).filter(
        (model) => split(model)[0] !== id,
      );
      const at = (key: string) => ['agents', 'defaults', 'model', key];
      await config.update([
        [['models', 'providers', id], undefined],
        [at('primary'), first],
        [at('fallbacks'), rest.length > 0 ? rest : undefined],
      ]);
      await providers.credentials.delete(id);
    },
  };
}
