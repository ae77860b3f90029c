import type { Credential, CredentialStore } from '@earendil-works/pi-ai';
import { getSupportedThinkingLevels } from '@earendil-works/pi-ai/models';
import type { LiveConfig } from '../config/live.ts';
import type { Env } from '../config/paths.ts';
import { Refusal } from '../protocol/frames.ts';
import type { ModelChoice } from '../protocol/shapes.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { createQueue } from '../store/files.ts';
import { providerName } from './known.ts';
import { openProvider, type Provider } from './provider.ts';
import { type Model, modelId } from './types.ts';

const SECRET_PREFIX = 'provider ';
export const secretName = (provider: string) => SECRET_PREFIX + provider;

export interface ProvidersOptions {
  config: LiveConfig;
  secrets: Secrets;
  redactor: Redactor;
  env: Env;
}

export type Providers = ReturnType<typeof createProviders>;

/** The providers that the settings and the keychain describe, each opened when first used. */
export function createProviders({ config, secrets, redactor, env }: ProvidersOptions) {
  const credentials = credentialsIn(secrets, redactor);
  const opened = new Map<string, { settings: string; provider: Promise<Provider> }>();

  async function get(id: string): Promise<Provider> {
    const mistake = config.brokenProviders.get(id);
    if (mistake) throw new Refusal(`${providerName(id)} is off because of a mistake in limpet.json. ${mistake}`);
    const { providers } = config.current.models;
    const settings = (Object.hasOwn(providers, id) && providers[id]) || { models: [] };
    const text = JSON.stringify(settings);
    let entry = opened.get(id);
    if (entry?.settings !== text) {
      entry = { settings: text, provider: openProvider(id, settings, credentials, env) };
      opened.set(id, entry);
    }
    return entry.provider;
  }

  /** Those with settings, a stored key, or a model in the default order. */
  async function connected(): Promise<string[]> {
    const stored = (await secrets.names()).filter((name) => name.startsWith(SECRET_PREFIX));
    const { primary, fallbacks } = config.current.agents.defaults.model;
    const inUse = (primary ? [primary, ...fallbacks] : fallbacks).map((id) => split(id)[0]);
    return [
      ...new Set([
        ...inUse,
        ...stored.map((name) => name.slice(SECRET_PREFIX.length)),
        ...Object.keys(config.current.models.providers),
      ]),
    ];
  }

  return {
    credentials,
    get,
    connected,

    async resolve(id: string): Promise<{ provider: Provider; model: Model }> {
      const [providerId, name] = split(id);
      const provider = await get(providerId);
      return { provider, model: await provider.model(name) };
    },

    async choices(): Promise<ModelChoice[]> {
      const lists = await Promise.all(
        (await connected()).map((id) =>
          get(id).then(
            (provider) => provider.models(),
            () => [],
          ),
        ),
      );
      return lists.flat().map((model) => ({
        id: modelId(model),
        name: model.name,
        providerName: providerName(model.provider),
        contextWindow: model.contextWindow,
        thinkingLevels: getSupportedThinkingLevels(model),
      }));
    },
  };
}

/** A model's own id may hold slashes too. */
export function split(id: string): [provider: string, model: string] {
  const slash = id.indexOf('/');
  if (slash < 1 || slash === id.length - 1) throw new Refusal(`"${id}" is not a model. Write it as provider/model.`);
  return [id.slice(0, slash), id.slice(slash + 1)];
}

/** A key is stored as it is, and a sign-in as JSON. */
function credentialsIn(secrets: Secrets, redactor: Redactor): CredentialStore {
  const inOrder = createQueue();

  async function read(provider: string): Promise<Credential | undefined> {
    const text = await secrets.get(secretName(provider));
    if (text === undefined) return undefined;
    const credential: Credential = text.startsWith('{') ? JSON.parse(text) : { type: 'api_key', key: text };
    for (const value of credential.type === 'oauth' ? [credential.access, credential.refresh] : [credential.key])
      redactor.add(value);
    return credential;
  }

  return {
    read,
    // pi lists credentials only to filter its catalogues, which Limpet does itself.
    list: async () => [],
    delete: (provider) => inOrder(() => secrets.delete(secretName(provider))),
    modify: (provider, change) =>
      inOrder(async () => {
        const next = await change(await read(provider).catch(() => undefined));
        if (next)
          await secrets.set(secretName(provider), next.type === 'oauth' ? JSON.stringify(next) : (next.key ?? ''));
        return read(provider);
      }),
  };
}
