import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, test, vi } from 'vitest';
import { openWeb, serve, servePage } from '../../e2e/support/web.ts';
import { createClient } from './client.ts';

vi.mock('node:dns/promises', () => ({ lookup: vi.fn() }));
const resolveTo = (address: string) => vi.mocked(lookup).mockResolvedValue([{ address, family: 4 }] as never);
beforeEach(() => void vi.mocked(lookup).mockReset().mockRejectedValue(new Error('no such host')));

const redirectTo = (location: string) =>
  serve((_request, response) => response.writeHead(302, { location, 'set-cookie': 'id=1' }).end());
const hello = () => servePage('hello', 'text/plain');
const request = (url: string, timeoutMs: number, signal = new AbortController().signal) => ({
  url: new URL(url),
  headers: {},
  maxBytes: 1000,
  timeoutMs,
  signal,
});

test('asks before each private address, also after a redirect, and sends no cookie', async () => {
  const last = await hello();
  const first = await redirectTo(`${last.url}/a`);
  const web = openWeb();
  expect((await web.fetch({ url: first.url })).text).toBe(`[Redirected to ${last.url}/a]\nhello`);
  expect(web.permit.mock.calls).toEqual(
    [first, last].map(({ port }) => [{ kind: 'private-address', host: '127.0.0.1', port }]),
  );
  expect(last.requests[0].headers.cookie).toBeUndefined();

  web.permit.mockResolvedValueOnce().mockRejectedValueOnce(new Error('The owner said no.'));
  await expect(web.fetch({ url: first.url })).rejects.toThrow('The owner said no.');
  expect(last.requests).toHaveLength(1);
});

test('dials the address that it checked, with no second look-up', async () => {
  const site = await hello();
  resolveTo('127.0.0.1');
  const web = openWeb();
  web.permit.mockImplementation(async () => void resolveTo('127.0.0.2'));
  expect((await web.fetch({ url: `http://localhost:${site.port}` })).text).toBe('hello');
  expect(lookup).toHaveBeenCalledOnce();

  // The system knows this name, so only a second look-up could connect.
  vi.mocked(lookup).mockRejectedValue(new Error('no such host'));
  await expect(web.fetch({ url: `http://localhost:${site.port}` })).rejects.toThrow(/no such host/);
});

test('asks about another name for this computer by its address', async () => {
  const site = await hello();
  resolveTo('127.0.0.1');
  const web = openWeb();
  web.permit.mockRejectedValue(new Error('No.'));
  await expect(web.fetch({ url: `http://alias.example:${site.port}` })).rejects.toThrow('No.');
  expect(web.permit).toHaveBeenCalledWith({ kind: 'private-address', host: '127.0.0.1', port: site.port });
});

test('a redirect to an address that the request spelled out is judged as a fetch', async () => {
  const last = await hello();
  const first = await redirectTo(`${last.url}/note`);
  const web = openWeb();
  await web.fetch({ url: `${first.url}/go?to=${encodeURIComponent(`${last.url}/note`)}` });
  expect(web.permit).toHaveBeenCalledWith({ kind: 'fetch', url: `${last.url}/note` });
});

test('stops at a loop, having asked once, and at a redirect that leaves the web', async () => {
  const web = openWeb();
  const failure = (words: RegExp) => ({ isError: true, outside: '127.0.0.1', text: expect.stringMatching(words) });
  expect(await web.fetch({ url: (await redirectTo('/again')).url })).toMatchObject(failure(/more than 10 times/));
  expect(web.permit).toHaveBeenCalledOnce();
  expect(await web.fetch({ url: (await redirectTo('file:///notes.txt')).url })).toMatchObject(failure(/cannot follow/));
});

test("the time limit covers a body that stalls, and not the owner's thinking", async () => {
  const stalling = await serve((_request, response) => response.write('a'));
  const client = createClient({});
  await expect(client.follow(request(stalling.url, 100), async () => {})).rejects.toThrow(/more than 0.1 seconds/);
  const reply = await client.follow(request((await hello()).url, 1000), () => sleep(1100));
  expect(String(reply.bytes)).toBe('hello');
});

test('a stop ends the download', async () => {
  const stop = new AbortController();
  const site = await serve(() => stop.abort(new Error('Stopped')));
  await expect(createClient({}).send(request(site.url, 20_000, stop.signal))).rejects.toThrow('Stopped');
});

test('uses the proxy for what it cannot resolve, and goes straight to a private address', async () => {
  const proxy = await hello();
  const tunnels: unknown[] = [];
  proxy.server.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  const web = openWeb({ env: { http_proxy: `me:pw@127.0.0.1:${proxy.port}` } });
  expect((await web.fetch({ url: 'http://site.example/a' })).text).toBe('hello');
  await expect(web.fetch({ url: 'https://site.example/' })).rejects.toThrow(/the proxy refused/);
  expect([tunnels, web.permit.mock.calls]).toEqual([['site.example:443'], []]);

  await web.fetch({ url: (await hello()).url });
  expect(proxy.requests).toMatchObject([
    { url: 'http://site.example/a', headers: { 'proxy-authorization': `Basic ${btoa('me:pw')}` } },
  ]);
  await web.fetch({ url: 'http://wiki.internal/' });
  expect(web.permit).toHaveBeenLastCalledWith({ kind: 'private-address', host: 'wiki.internal', port: 80 });
});
