import { request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { expect } from '@playwright/test';
import { freePort, listen } from '../support/home.ts';
import { askOverHttp, button, type Home, isServing, messages, say, test } from './fixture.ts';

/** A name that no resolver knows. Chromium never sends a loopback address to a proxy. */
const FAR_AWAY = 'http://models.invalid/v1';

const useModelAt = (home: Home, baseUrl: string) => home.configure({ models: { providers: { mock: { baseUrl } } } });

/** Passes every request on to the model server, whatever host it names. */
const relayTo = (modelUrl: string) => (request: IncomingMessage, response: ServerResponse) => {
  const target = new URL(new URL(request.url, modelUrl).pathname, modelUrl);
  const onward = httpRequest(target, { method: request.method, headers: request.headers }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
  );
  request.pipe(onward.on('error', () => response.destroy()));
};

test('a reply streams in before it ends, and Stop hangs up on the model', async ({ launch, home, model }) => {
  let hungUp = false;
  const relay = await listen((request, response) => {
    if (request.method === 'POST') response.on('close', () => (hungUp = true));
    relayTo(model.url)(request, response);
  });
  useModelAt(home, `${relay.url}/v1`);
  const page = await (await launch(home)).page();
  model.next({ text: 'Once upon a tide', hang: true });
  await say(page, 'Tell a story');
  await expect(messages(page)).toContainText('Once upon a tide');
  expect(hungUp).toBe(false);
  await button(page, 'Stop').click();
  await expect.poll(() => hungUp).toBe(true);
  await relay.close();
});

test('the proxy in HTTP_PROXY is used, with its password', async ({ launch, home, model }) => {
  const passed: string[] = [];
  const proxy = await listen((request, response) => {
    if (request.headers['proxy-authorization'] !== `Basic ${btoa('ada:p@ss')}`)
      return response.writeHead(407, { 'proxy-authenticate': 'Basic realm="office"' }).end();
    passed.push(request.url);
    relayTo(model.url)(request, response);
  });
  useModelAt(home, FAR_AWAY);
  const env = { HTTP_PROXY: `http://ada:p%40ss@127.0.0.1:${proxy.port}`, NO_PROXY: '.office.invalid' };
  const { app } = await launch(home, { env, args: ['--hidden'] });
  await expect.poll(() => isServing(home)).toBe(true);
  model.next('Through the proxy.');
  expect(await askOverHttp(home, 'Hello')).toContain('Through the proxy.');
  expect(passed).toContain(`${FAR_AWAY}/chat/completions`);

  const routeTo = (url: string) =>
    app.evaluate(({ session }, url) => session.fromPartition('network').resolveProxy(url), url);
  expect(await routeTo('https://models.invalid')).toBe(`PROXY 127.0.0.1:${proxy.port}`);
  for (const url of ['https://office.invalid', 'http://a.office.invalid', model.url])
    expect(await routeTo(url)).toBe('DIRECT');
  await proxy.close();
});

test("with no proxy variable, Chromium's own settings apply", async ({ launch, home, outside }) => {
  const { app } = await launch(home, { args: ['--hidden'] });
  await expect.poll(() => isServing(home)).toBe(true);
  expect(await app.evaluate(async (_electron, url) => (await fetch(url)).status, FAR_AWAY)).toBe(502);
  expect(outside.requests.splice(0)).toEqual([FAR_AWAY]);
});

test('fetch keeps no cookies or cache, follows or returns redirects, and hangs up when cancelled', async ({
  launch,
  home,
}) => {
  let visits = 0;
  let hungUp = false;
  const server = await listen((request, response) => {
    if (request.url === '/moved') return response.writeHead(302, { location: '/' }).end();
    if (request.url === '/empty') return response.writeHead(204).end();
    if (request.url === '/endless')
      return response
        .on('close', () => (hungUp = true))
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .write('a');
    response.writeHead(200, { 'set-cookie': 'a=b', 'cache-control': 'max-age=600' });
    response.end(`${++visits} ${request.headers.cookie}`);
  });
  const { app } = await launch(home, { args: ['--hidden'] });
  await expect.poll(() => isServing(home)).toBe(true);
  const seen = await app.evaluate(async (_electron, url) => {
    await (await fetch(`${url}/endless`)).body.cancel();
    return [
      await (await fetch(url)).text(),
      await (await fetch(`${url}/moved`)).text(),
      (await fetch(`${url}/moved`, { redirect: 'manual' })).headers.get('location'),
      (await fetch(`${url}/empty`, { method: 'POST', body: 'a', headers: { 'content-length': '1' } })).status,
    ];
  }, server.url);
  expect(seen).toEqual(['1 undefined', '2 undefined', '/', 204]);
  await expect.poll(() => hungUp).toBe(true);
  await server.close();
});

test('a server that is not running is named as the cause', async ({ launch, home }) => {
  const port = await freePort();
  useModelAt(home, `http://127.0.0.1:${port}/v1`);
  const page = await (await launch(home)).page();
  await say(page, 'Hello');
  await expect(page.getByText(`cannot be reached at 127.0.0.1:${port}`).first()).toBeVisible();
});
