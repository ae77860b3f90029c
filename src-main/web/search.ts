import type { Config } from '../config/schema.ts';
import { messageOf } from '../protocol/frames.ts';
import { says, type ToolOutput } from '../tools/tool.ts';
import type { WebClient } from './client.ts';
import { decode } from './decode.ts';
import { ENGINES, type Engine, type Hit, type Query } from './engines.ts';
import { ServerFailure } from './failure.ts';
import { oneLine } from './html.ts';
import { echoesQuery } from './links.ts';

const MAX_BYTES = 2 ** 20;
const TIMEOUT_MS = 20_000;

export interface SearchOptions {
  client: WebClient;
  settings: Config['tools']['web']['search'];
  braveKey(): Promise<string | undefined>;
  signal: AbortSignal;
}

export async function search(query: Query, { client, settings, braveKey, signal }: SearchOptions): Promise<ToolOutput> {
  const { provider, baseUrl } = settings;
  const key = provider === 'auto' || provider === 'brave' ? await braveKey() : undefined;
  const chosen = provider !== 'auto' ? provider : key ? 'brave' : baseUrl ? 'searxng' : 'duckduckgo';
  if (chosen === 'brave' && !/^[!-~]+$/.test(key ?? ''))
    throw new Error('Brave needs a key. The owner can enter it in Settings, as the secret BRAVE_API_KEY.');
  const engine = ENGINES[chosen];
  const { url, authorization } = endpoint(engine, baseUrl);

  const { fields, headers, post } = engine.request(query, key ?? '');
  const form = post ? new URLSearchParams() : url.searchParams;
  for (const [name, value] of Object.entries(fields)) if (value !== undefined) form.set(name, value);
  const { status, bytes, contentType } = await client.send({
    url,
    headers: { ...headers, ...(authorization && { authorization }) },
    ...(post && { form }),
    maxBytes: MAX_BYTES,
    timeoutMs: TIMEOUT_MS,
    signal,
  });

  let results: Hit[];
  try {
    results = tidy(engine.hits(status, decode(bytes, contentType))).slice(0, query.count);
  } catch (error) {
    throw new ServerFailure(engine.name, `${engine.name} ${messageOf(error)}`.trim());
  }
  const listed = results.map(({ title, url, snippet, date }, index) =>
    [`${index + 1}. ${title}${date ? ` (${date})` : ''}`, url, snippet].filter(Boolean).join('\n'),
  );
  return {
    ...says(listed.join('\n\n') || 'No results.', { provider: chosen, results }),
    outside: engine.name,
    links: results.map(({ url }) => url).filter((link) => !echoesQuery(new URL(link), query.query)),
  };
}

/** The owner may give the server's address, or the whole address of its search, and a login in either. */
function endpoint({ name, path, baseUrl: usual }: Engine, baseUrl = usual) {
  if (!baseUrl) throw new Error(`${name} needs an address. The owner can enter it in Settings.`);
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(new RegExp(`(${path.replace(/\/$/, '')})?/?$`), path);
  const login = url.username && decodeURIComponent(`${url.username}:${url.password}`);
  url.username = url.password = '';
  return { url, authorization: login && `Basic ${Buffer.from(login).toString('base64')}` };
}

/** Web addresses only, each once, with text that cannot pass for another result. */
function tidy(hits: Hit[]): Hit[] {
  const byUrl = new Map<string, Hit>();
  for (const hit of hits) {
    const url = /^https?:/i.test(hit.url) && hit.url.length <= 2000 && URL.canParse(hit.url) && new URL(hit.url).href;
    if (!url || byUrl.has(url)) continue;
    const date = oneLine(hit.date).slice(0, 40);
    byUrl.set(url, {
      title: oneLine(hit.title).slice(0, 200),
      url,
      snippet: oneLine(hit.snippet).slice(0, 500),
      ...(date && { date }),
    });
  }
  return [...byUrl.values()];
}
