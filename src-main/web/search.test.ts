import { expect, test } from 'vitest';
import { openWeb, serve, servePage } from '../../e2e/support/web.ts';

const QUERY = { query: 'limpet teeth', count: 2, country: 'jp', language: 'ja', freshness: 'week' };
const LINKS = ['https://a.example/teeth?a=1&b=2', 'https://b.example/'];
const LISTED = `1. Teeth & shells\n${LINKS[0]}\nVery strong.\n\n2. B\n${LINKS[1]}`;

const serveJson = (body: unknown) => servePage(JSON.stringify(body), 'application/json');
const fieldsOf = (text: string) => Object.fromEntries(new URLSearchParams(text.replace(/.*\?/, '')));

test('Brave is chosen by its key', async () => {
  const results = [
    { url: LINKS[0], title: 'Teeth &amp; shells', description: 'Very <strong>strong</strong>.' },
    { url: LINKS[1], title: 'B' },
  ];
  const { url, requests } = await serveJson({ type: 'search', web: { results } });
  const web = openWeb({ search: { baseUrl: url }, secrets: { BRAVE_API_KEY: 'key' } });
  const effect = { kind: 'search', query: 'limpet teeth' };
  expect(await web.search(QUERY)).toMatchObject({ text: LISTED, links: LINKS, outside: 'Brave', effect });
  expect(requests[0]).toMatchObject({
    url: '/res/v1/web/search?q=limpet+teeth&count=2&country=JP&search_lang=jp&freshness=pw',
    headers: { 'x-subscription-token': 'key' },
  });
  await web.search({ query: 'a', count: 99, country: 'IS', language: 'sw' });
  expect(fieldsOf(requests[1].url)).toEqual({ q: 'a', count: '10', country: 'ALL' });
  expect(web.permit).not.toHaveBeenCalled();
});

test.each(['/searx', '/searx/', '/searx/search'])('SearXNG is chosen by its address, %s', async (path) => {
  const results = [
    { url: LINKS[0], title: 'Teeth & shells', content: 'Very\nstrong.', publishedDate: null },
    { url: 'magnet:?xt=1', title: 'Not a page' },
    { url: LINKS[0], title: 'Again' },
    { url: LINKS[1], title: 'B' },
    { url: 'https://c.example/', title: 'One too many' },
  ];
  const { port, requests } = await serveJson({ results });
  const web = openWeb({ search: { baseUrl: `http://me:pw@127.0.0.1:${port}${path}` } });
  expect(await web.search(QUERY)).toMatchObject({ text: LISTED, links: LINKS, outside: 'SearXNG' });
  expect(requests[0]).toMatchObject({
    url: '/searx/search?q=limpet+teeth&format=json&language=ja-JP&time_range=week',
    headers: { authorization: `Basic ${btoa('me:pw')}` },
  });
});

test("DuckDuckGo's links are unwrapped, its advertisements dropped, and it gets no key", async () => {
  const wrapped = `//duckduckgo.com/l/?uddg=${encodeURIComponent(LINKS[0] ?? '')}&amp;rut=1`;
  const { url, requests } = await servePage(`<html><body><div id="links">
    <div class="result result--ad"><a class="result__a" href="https://duckduckgo.com/y.js?a">Buy</a></div>
    <div class="result web-result"><h2><a class="result__a" href="${wrapped}">Teeth &amp; shells</a></h2>
      <a class="result__snippet">Very <b>strong</b>.</a></div>
    <div class="result web-result"><a class="result__a" href="${LINKS[1]}">B</a></div></div></body></html>`);
  const web = openWeb({ search: { provider: 'duckduckgo', baseUrl: url, apiKey: 'brave-key' } });
  expect(await web.search(QUERY)).toMatchObject({ text: LISTED, links: LINKS, outside: 'DuckDuckGo' });
  await web.search({ query: '!w limpet', country: 'AT' });
  expect(requests.map(({ url: path, body }) => [path, fieldsOf(body)])).toEqual([
    ['/html/', { q: 'limpet teeth', b: '', kl: 'jp-jp', df: 'w' }],
    ['/html/', { q: "'!w' limpet", b: '', kl: 'at-de' }],
  ]);
  expect(JSON.stringify(requests)).not.toContain('brave-key');
});

test.each([
  ['brave', 422, '{"type":"ErrorResponse","error":{"code":"SUBSCRIPTION_TOKEN_INVALID"}}', /not accept the key/],
  ['brave', 422, '{"type":"ErrorResponse","error":{"code":"VALIDATION","detail":"Too long"}}', /422. Too long/],
  ['brave', 429, '', /too many searches/],
  ['brave', 200, '<html>Sign in to the Wi-Fi', /no list of results/],
  ['searxng', 403, 'Forbidden', /search.formats/],
  ['searxng', 200, '{"results":[],"unresponsive_engines":[["google","CAPTCHA"]]}', /google: CAPTCHA/],
  ['duckduckgo', 200, '<form id="challenge-form"></form>', /proof that a person/],
  ['duckduckgo', 202, '', /proof that a person/],
  ['duckduckgo', 200, '<p>A new design', /no list of results/],
])('explains %s answering %i (%#)', async (provider, status, body, words) => {
  const { url } = await servePage(body, 'text/html', status);
  const result = await openWeb({ search: { provider, baseUrl: url }, env: { BRAVE_API_KEY: 'key' } }).search(QUERY);
  expect(result).toMatchObject({ isError: true, outside: expect.any(String), text: expect.stringMatching(words) });
});

test.each([
  ['brave', '{"type":"search"}'],
  ['searxng', '{"results":[]}'],
  ['duckduckgo', '<div class="result result--no-result"><div class="no-results">No results.</div></div>'],
])('%s finding nothing is no error', async (provider, body) => {
  const { url } = await servePage(body);
  expect((await openWeb({ search: { provider, baseUrl: url, apiKey: 'key' } }).search(QUERY)).text).toBe('No results.');
});

test('says what is missing, and takes no key along a redirect', async () => {
  const other = await serveJson({});
  const { url } = await serve((_request, response) => response.writeHead(307, { location: other.url }).end());
  await expect(openWeb({ search: { provider: 'brave', baseUrl: url } }).search(QUERY)).rejects.toThrow(/needs a key/);
  await expect(openWeb({ search: { provider: 'searxng' } }).search(QUERY)).rejects.toThrow(/needs an address/);
  expect((await openWeb({ search: { baseUrl: url, apiKey: 'key' } }).search(QUERY)).text).toMatch(/redirects/);
  expect(other.requests).toEqual([]);
});

test('does not vouch for a result that echoes the query', async () => {
  const query = 'https://else.example/my-note';
  const urls = [query, `https://find.example/?q=${encodeURIComponent(query)}`, LINKS[1]];
  const { url } = await serveJson({ results: urls.map((each) => ({ url: each, title: 'A' })) });
  expect((await openWeb({ search: { baseUrl: url } }).search({ query })).links).toEqual([LINKS[1]]);
});
