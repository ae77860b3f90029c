import { z } from 'zod';
import type { Env } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';
import { count, defineTool, type Tool } from '../tools/tool.ts';
import { asResult } from './failure.ts';
import { webAddress } from './links.ts';

const DEFAULT_RESULTS = 5;
const MAX_RESULTS = 10;
const BRAVE_KEY = 'BRAVE_API_KEY';

export interface WebOptions {
  config: { readonly current: Config };
  env: Env;
  secret(name: string): Promise<string | undefined>;
}

/** Checked here and not by a pattern in the schema, which every request would pay for. */
const code = (pattern: RegExp, example: string) =>
  z
    .string()
    .refine((value) => pattern.test(value), `expected a code such as ${example}`)
    .optional();

function lazily<T>(load: () => Promise<T>): () => Promise<T> {
  let loaded: Promise<T> | undefined;
  return () => (loaded ??= load());
}

export function webTools({ config, env, secret }: WebOptions): Tool[] {
  const client = lazily(async () => (await import('./client.ts')).createClient(env));
  const fetcher = lazily(async () => (await import('./fetch.ts')).createFetcher(await client()));

  const fetchTool = defineTool({
    name: 'web_fetch',
    common: true,
    description: 'Reads a web page, PDF, JSON or text. Long ones come in parts.',
    input: z.object({
      url: z.string(),
      extractMode: z.enum(['markdown', 'text']).optional(),
      maxChars: count(),
      offset: count(0),
    }),
    plan(input) {
      const url = webAddress(input.url);
      return {
        effect: { kind: 'fetch', url: url.href },
        run: async (context) => (await fetcher())({ ...input, url }, context).catch(asResult),
      };
    },
  });

  const searchTool = defineTool({
    name: 'web_search',
    common: true,
    description: 'Searches the web.',
    input: z.object({
      query: z.string().trim().min(1).max(400),
      count: count(),
      country: code(/^([a-z]{2})?$/i, 'DE'),
      language: code(/^([a-z]{2,3}(-[a-z]{2,4})?)?$/i, 'de'),
      freshness: z.enum(['day', 'week', 'month', 'year']).optional(),
    }),
    plan: (input) => ({
      effect: { kind: 'search', query: input.query },
      async run({ signal }) {
        const { search } = await import('./search.ts');
        const settings = config.current.tools.web.search;
        const braveKey = async () => (settings.apiKey || (await secret(BRAVE_KEY)) || env[BRAVE_KEY])?.trim();
        const query = {
          ...input,
          count: Math.min(input.count ?? DEFAULT_RESULTS, MAX_RESULTS),
          country: input.country?.toUpperCase().replace('UK', 'GB') || undefined,
          language: input.language?.toLowerCase() || undefined,
        };
        return search(query, { client: await client(), settings, braveKey, signal }).catch(asResult);
      },
    }),
  });

  return [fetchTool, searchTool];
}
