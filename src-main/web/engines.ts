import { z } from 'zod';
import type { Reply, Request } from './client.ts';
import { oneLine, parseHtml } from './html.ts';

export interface Query {
  query: string;
  count: number;
  /** Two capitals. */
  country?: string | undefined;
  /** Lower case, such as `de` or `pt-br`. */
  language?: string | undefined;
  freshness?: 'day' | 'week' | 'month' | 'year' | undefined;
}

export interface Hit {
  title: string;
  url: string;
  snippet: string;
  date?: string | undefined;
}

export interface Engine {
  name: string;
  /** Absent for one that the owner hosts. */
  baseUrl?: string;
  path: string;
  request(query: Query, key: string): { fields: Fields; headers: Request['headers']; post?: boolean };
  /** Throws, in words that go after the engine's name, unless the reply holds results. */
  hits(status: Reply['status'], body: string): Hit[];
}

type Fields = Record<string, string | undefined>;

const MEND = 'The owner can choose another engine in Settings.';
const text = z.string().nullish().catch(undefined);
const withoutTags = (html: string | null | undefined) =>
  oneLine(parseHtml(html ?? '').querySelector('body')?.textContent);

function fromJson<T>(shape: z.ZodType<T>, body: string): T | undefined {
  try {
    return shape.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

function unexpected(status: number, detail?: string | null): Error {
  if (status === 429) return new Error('says that there were too many searches. Wait a little and try again.');
  if (status >= 300 && status < 400) return new Error('redirects elsewhere. Check the search address in Settings.');
  const said = oneLine(detail).slice(0, 300);
  return new Error(
    status === 200
      ? `answered with something that is no list of results. ${MEND}`
      : `answered with status ${status}. ${said}`,
  );
}

// Brave refuses a whole search for a country or language that is not on its lists.
const BRAVE_COUNTRIES =
  'AR AU AT BE BR CA CL DK FI FR DE HK IN ID IT JP KR MY MX NL NZ NO CN PL PT PH RU SA ZA ES SE CH TW TR GB US'.split(
    ' ',
  );
const BRAVE_LANGUAGES =
  'ar eu bn bg ca zh-hans zh-hant hr cs da nl en en-gb et fi fr gl de gu he hi hu is it jp kn ko lv lt ms ml mr nb pl pt-br pt-pt pa ro ru sr sk sl es sv ta te th tr uk vi'.split(
    ' ',
  );
const BRAVE_SPELLING: Fields = {
  ja: 'jp',
  no: 'nb',
  pt: 'pt-br',
  zh: 'zh-hans',
  'zh-tw': 'zh-hant',
  'zh-hk': 'zh-hant',
};
const BraveResults = z.object({
  web: z
    .object({ results: z.array(z.object({ url: z.string(), title: text, description: text, age: text })) })
    .nullish(),
  error: z.object({ code: text, detail: text }).optional(),
});

const brave: Engine = {
  name: 'Brave',
  baseUrl: 'https://api.search.brave.com',
  path: '/res/v1/web/search',
  request: ({ query, count, country, language = '', freshness }, key) => ({
    headers: { accept: 'application/json', 'x-subscription-token': key },
    fields: {
      q: query,
      count: String(count),
      country: country && (BRAVE_COUNTRIES.includes(country) ? country : 'ALL'),
      search_lang: [language, language.slice(0, 2)]
        .map((code) => BRAVE_SPELLING[code] ?? code)
        .find((code) => BRAVE_LANGUAGES.includes(code)),
      freshness: freshness && `p${freshness[0]}`,
    },
  }),
  hits(status, body) {
    const reply = fromJson(BraveResults, body);
    if (status === 401 || reply?.error?.code === 'SUBSCRIPTION_TOKEN_INVALID')
      throw new Error(
        'does not accept the key. The owner can enter it again in Settings, as the secret BRAVE_API_KEY.',
      );
    if (status !== 200 || !reply || reply.error) throw unexpected(status, reply?.error?.detail);
    return (reply.web?.results ?? []).slice(0, 20).map(({ url, title, description, age }) => ({
      url,
      title: withoutTags(title),
      snippet: withoutTags(description),
      date: age ?? undefined,
    }));
  },
};

const SearxngResults = z.object({
  results: z.array(z.object({ url: text, title: text, content: text, publishedDate: text })),
  unresponsive_engines: z.array(z.array(z.string())).catch([]),
});

const searxng: Engine = {
  name: 'SearXNG',
  path: '/search',
  request: ({ query, country, language, freshness }) => ({
    // Its limiter takes a caller without these for a bot.
    headers: { accept: 'application/json, text/html;q=0.1', 'accept-language': language ?? 'en' },
    fields: {
      q: query,
      format: 'json',
      language:
        language &&
        [language.split('-')[0], country ?? /-(\w\w)$/.exec(language)?.[1]?.toUpperCase()].filter(Boolean).join('-'),
      time_range: freshness,
    },
  }),
  hits(status, body) {
    const reply = fromJson(SearxngResults, body);
    if (status === 403 || (status === 200 && !reply))
      throw new Error('does not answer in JSON. Its settings.yml must list json under search.formats.');
    if (status !== 200 || !reply) throw unexpected(status);
    const failed = reply.unresponsive_engines.map((each) => each.join(': ')).join(', ');
    if (reply.results.length === 0 && failed)
      throw new Error(`found nothing, and some of its engines failed (${failed.slice(0, 300)}).`);
    return reply.results.map(({ url, title, content, publishedDate }) => ({
      url: url ?? '',
      title: title ?? '',
      snippet: content ?? '',
      date: publishedDate?.slice(0, 10),
    }));
  },
};

/** A region is a country and a language, but for these. */
const DUCK_REGIONS: Fields = {
  GB: 'uk-en',
  JP: 'jp-jp',
  KR: 'kr-kr',
  HK: 'hk-tzh',
  TW: 'tw-tzh',
  NO: 'no-no',
  SI: 'sl-sl',
  SA: 'xa-ar',
  ...Object.fromEntries(
    ['IN', 'ID', 'IL', 'MY', 'PH', 'PK', 'TH', 'VN', 'ZA'].map((code) => [code, `${code.toLowerCase()}-en`]),
  ),
};

const duckRegion = (country: string) =>
  DUCK_REGIONS[country] ?? `${country.toLowerCase()}-${new Intl.Locale(`und-${country}`).maximize().language}`;

const duckduckgo: Engine = {
  name: 'DuckDuckGo',
  baseUrl: 'https://html.duckduckgo.com',
  path: '/html/',
  request: ({ query, country, language, freshness }) => ({
    post: true,
    headers: { accept: 'text/html', 'accept-language': language ?? 'en' },
    fields: {
      // A word such as !w, or a backslash in front, would redirect to another site.
      q: query.replace(/(?<!\S)[!\\]\S+/g, "'$&'"),
      b: '',
      kl: country ? duckRegion(country) : 'wt-wt',
      df: freshness?.[0],
    },
  }),
  hits(status, body) {
    const page = parseHtml(body);
    if (status === 202 || status === 403 || page.querySelector('#challenge-form'))
      throw new Error(
        'wants proof that a person is searching. Try later. The owner can add a Brave key or a SearXNG address in Settings.',
      );
    const results = page.querySelectorAll('.result:not(.result--ad)');
    if (status !== 200 || (results.length === 0 && !page.querySelector('#links, .no-results')))
      throw unexpected(status);
    return results.map((result) => {
      const link = result.querySelector('.result__a');
      const href = link?.getAttribute('href') ?? '';
      const wrapped = /^((https:)?\/\/duckduckgo\.com)?\/l\/\?(.*)/.exec(href)?.[3];
      return {
        url: new URLSearchParams(wrapped).get('uddg') ?? href,
        title: link?.textContent ?? '',
        snippet: result.querySelector('.result__snippet')?.textContent ?? '',
      };
    });
  },
};

export const ENGINES = { brave, searxng, duckduckgo };
