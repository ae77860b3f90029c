import { brotliCompressSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openWeb, serve, servePage } from '../../e2e/support/web.ts';
import { linksIn } from './links.ts';
import { readDocument } from './reader.ts';

const PROSE = 'Limpets cling to rocks with great force, and return to the same spot after they have fed. '.repeat(4);
const ARTICLE = `<!doctype html><html><head><title>Limpets</title><script>track()</script></head><body>
  <nav><a href="/login">Log in</a></nav>
  <article><h1>Limpets</h1><p>${PROSE}</p><h2>Teeth</h2>
  <p>See <a href="../Teeth_(snail)?a=1&amp;b=2">their teeth</a>, which are <b>strong</b>. ${PROSE}</p>
  <img src="data:image/png;base64,${'A'.repeat(5000)}"><pre><code>if (wet)\n  feed();</code></pre></article>
  <footer>All rights reserved</footer></body></html>`;

const fetchOf = async (body: string | Buffer, type?: string, status?: number) =>
  openWeb().fetch({ url: (await servePage(body, type, status)).url });

test('gives the article as Markdown with absolute links, or as text', async () => {
  const { url } = await servePage(ARTICLE);
  const page = await openWeb().fetch({ url: `${url}/sea/life/limpets` });
  expect(page.text).toMatch(/^# Limpets\n\nLimpets cling.*## Teeth.*\*\*strong\*\*.*```\nif \(wet\)\n {2}feed/s);
  expect(page.text).not.toMatch(/Log in|track|rights|AAAA/);
  expect(page).toMatchObject({
    effect: { kind: 'fetch', url: `${url}/sea/life/limpets` },
    outside: '127.0.0.1',
    links: [`${url}/sea/Teeth_(snail)?a=1&b=2`],
  });
  const plain = await openWeb().fetch({ url, extractMode: 'text' });
  expect(plain.text).toContain('\nTeeth\nSee their teeth, which are strong.');
});

test('reads a bare list of links, from its base address', async () => {
  const page = await fetchOf(
    '<base href="https://files.example/v1/"><ul><li><a href="a.zip">A</a><li><a href="/b">B</a>',
  );
  expect(page.links).toEqual(['https://files.example/v1/a.zip', 'https://files.example/b']);
});

test.each([
  ['application/json', Buffer.from('{"id":12345678901234567890,"a":"<b>é"}'), '{"id":12345678901234567890,"a":"<b>é"}'],
  ['text/plain; charset=ISO-8859-1', Buffer.from([0x63, 0xe9, 0x80]), 'cé€'],
  ['text/plain; charset=nonsense', Buffer.from('é'), 'é'],
  ['text/csv', Buffer.from('\uFEFFa,é', 'utf16le'), 'a,é'],
  ['text/html', Buffer.from('<meta charset="shift_jis"><p>\x93\xfa\x96\x7b', 'latin1'), '日本'],
  ['text/html', Buffer.from('<div id="app"></div>'), 'The page has no text. It may need JavaScript.'],
])('decodes %s (%#)', async (type, body, text) => expect((await fetchOf(body, type)).text).toBe(text));

test('reads a PDF, whatever it is served as', async () => {
  const pdf = `%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R>>endobj
4 0 obj<</Length 38>>stream\nBT /F1 12 Tf 9 9 Td (High tide) Tj ET\nendstream endobj\ntrailer<</Root 1 0 R>>`;
  expect((await fetchOf(pdf, 'application/octet-stream')).text).toBe('[Page 1 of 1]\nHigh tide\n');
});

test("an error that holds the server's words is outside text, and vouches for no link", async () => {
  for (const [result, words] of [
    [await fetchOf('Gone to https://else.example/', 'text/plain', 404), /status 404.\nGone to/],
    [await fetchOf('x', 'image/png'), /image\/png, not a page/],
    [await fetchOf('%PDF-broken'), /PDF cannot be opened/],
  ] as const) {
    expect(result).toMatchObject({ isError: true, outside: '127.0.0.1', text: expect.stringMatching(words) });
    expect(result.links).toBeUndefined();
  }
});

test('pages a long text within the room given, from one download', async () => {
  const body = `${'Napfschnecken 🐚 über https://a.example/x\n'.repeat(150)}${'🐚'.repeat(900)}`;
  const site = await servePage(body, 'text/plain');
  const web = openWeb();
  let whole = '';
  for (let offset = 0; offset !== null; ) {
    const { text, details } = await web.fetch({ url: site.url, offset, maxChars: 601 }, { maxBytes: 1000 });
    expect([Buffer.byteLength(text) <= 1000, text.isWellFormed()]).toEqual([true, true]);
    offset = details.nextOffset;
    whole += text.replace(new RegExp(`\\n\\[Characters .* Continue with offset=${offset}\\.\\]$`), '');
  }
  expect([whole, site.requests.length]).toEqual([body, 1]);
  await expect(web.fetch({ url: site.url, offset: 1e6 })).rejects.toThrow(/There are only/);
  await web.fetch({ url: site.url, offset: 5 }, { sessionKey: 'another' });
  await web.fetch({ url: site.url });
  expect(site.requests).toHaveLength(3);
});

test('decompresses, up to the size limit', async () => {
  const { url } = await serve((request, response) =>
    request.url === '/small'
      ? response.writeHead(200, { 'content-encoding': 'br' }).end(brotliCompressSync('small'))
      : response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(21 * 2 ** 20, 'a'))),
  );
  expect((await openWeb().fetch({ url: `${url}/small` })).text).toBe('small');
  await expect(openWeb().fetch({ url })).rejects.toThrow(/over 20 MB/);
});

test.each([
  'file:///notes.txt',
  'data:text/plain,a',
  'limpets',
  'http://me:pw@127.0.0.1/',
  `http://a/${'a'.repeat(9000)}`,
])('refuses an address that is not plain http (%#)', (url) =>
  expect(openWeb().fetch({ url })).rejects.toThrow(/^An address/),
);

test('does not vouch for a link that echoes the request', async () => {
  const site = await serve((request, response) => {
    const query = new URL(request.url, site.url).searchParams;
    const shown = [query.get('next'), `https://share.example/?t=${query.get('q')}`, site.url + request.url];
    response.end([...shown, `${site.url}/find?q=private-words&page=2`, 'https://real.example/a'].join('\n'));
  });
  const url = `${site.url}/find?q=private-words&next=${encodeURIComponent('https://else.example/My%20Note')}`;
  const { links } = await openWeb().fetch({ url });
  expect(links).toEqual([`${site.url}/find?q=private-words&page=2`, 'https://real.example/a']);
});

test('a link is found whole in Markdown, JSON and prose', () => {
  const url = fc.webUrl({ withQueryParameters: true }).map((each) => `${each.replace(/[()]/g, '')}x`);
  fc.assert(
    fc.property(url, (link) => {
      for (const text of [`[a](${link}), b`, JSON.stringify({ link }), `See ${link}.`, `[${link}](${link} "t")`])
        expect(linksIn(text, 0, text.indexOf('http') + 1)).toEqual([link]);
    }),
  );
});

test('a page that is too deep to tidy still gives its words, and can be stopped', async () => {
  const bytes = Buffer.from(`${'<div>'.repeat(20_000)}At the bottom`);
  const job = { bytes, contentType: 'text/html', url: 'https://deep.example/', markdown: true };
  expect((await readDocument(job, 6000, new AbortController().signal)).text).toBe('At the bottom');
  await expect(readDocument(job, 1, new AbortController().signal)).rejects.toThrow(/took too long/);
  await expect(readDocument(job, 6000, AbortSignal.abort(new Error('Stopped')))).rejects.toThrow('Stopped');
});
