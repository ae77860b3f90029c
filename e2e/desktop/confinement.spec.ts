import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { ROOT } from '../support/headless.ts';
import { listen } from '../support/home.ts';
import { filesHolding, isServing, messageField, messages, say, test, writeProgram } from './fixture.ts';

test('every window is sandboxed and has only the bridge', async ({ launch, home, model }) => {
  const limpet = await launch(home);
  model.next({ calls: [['exec', { command: 'uname', elevated: true }]] });
  await say(await limpet.page(), 'Go');
  for (const view of ['main', 'approval'] as const) {
    const globals = await (await limpet.page(view)).evaluate(() => [
      typeof require,
      typeof process,
      Object.keys(window.limpet),
    ]);
    expect(globals).toEqual(['undefined', 'undefined', ['platform', 'send', 'onFrame', 'act', 'onNavigate']]);
  }
  const preferences = await limpet.app.evaluate(({ webContents }) =>
    webContents.getAllWebContents().map((page) => page.getLastWebPreferences()),
  );
  const confined = { sandbox: true, contextIsolation: true, nodeIntegration: false, webviewTag: false };
  expect(preferences).toMatchObject([confined, confined]);
});

test('a page runs no inline script, reaches no server and gets no permission but to copy', async ({
  launch,
  home,
  model,
}) => {
  const reached: string[] = [];
  const server = await listen((request, response) => response.end(`${reached.push(request.url)}`));
  const limpet = await launch(home);
  const page = await limpet.page();
  await expect(messageField(page)).toBeVisible();
  await page.evaluate((url) => {
    window.refused = new Set();
    addEventListener('securitypolicyviolation', (event) => window.refused.add(event.effectiveDirective));
    document.body.append(
      Object.assign(document.createElement('script'), { textContent: 'window.ran = true' }),
      Object.assign(document.createElement('img'), { src: url, hidden: true }),
    );
    fetch(url).catch(() => {});
  }, server.url);
  await expect
    .poll(() => page.evaluate(() => [...window.refused].sort()))
    .toEqual(['connect-src', 'img-src', 'script-src-elem']);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(reached).toEqual([]);
  await server.close();

  expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied');
  await expect(page.evaluate(() => navigator.clipboard.readText())).rejects.toThrow('denied');
  model.next('Copy me.');
  await say(page, 'Hello');
  await messages(page).getByText('Copy me.').hover();
  await messages(page).getByRole('button', { name: 'Copy' }).last().click();
  await expect.poll(() => limpet.app.evaluate(({ clipboard }) => clipboard.readText())).toBe('Copy me.');
});

test('web and mail links go to the system, and nothing else goes anywhere', async ({ launch, home, model }) => {
  const opened = join(home.user, 'opened');
  writeFileSync(opened, '');
  for (const name of ['xdg-open', 'xdg-email']) writeProgram(join(home.user, 'bin', name), `echo "$1" >>"${opened}"`);
  const limpet = await launch(home, { env: { PATH: `${join(home.user, 'bin')}:${home.env.PATH}` } });
  const page = await limpet.page();
  const expectOpened = (...links: string[]) =>
    expect.poll(() => readFileSync(opened, 'utf8')).toBe(`${links.join('\n')}\n`);

  model.next(`See [the tides](${model.url}/tides).`);
  await say(page, 'Hello');
  await page.getByRole('link', { name: 'the tides' }).click();
  await expectOpened(`${model.url}/tides`);

  await page.evaluate((file) => {
    for (const link of [file, 'limpet://app/?view=quick', 'other-app:go', 'mailto:ada@example.test']) window.open(link);
  }, `file://${opened}`);
  await expectOpened(`${model.url}/tides`, 'mailto:ada@example.test');
  await page.evaluate((url) => location.assign(url), `${model.url}/away`);
  await expectOpened(`${model.url}/tides`, 'mailto:ada@example.test', `${model.url}/away`);
  const urls = await limpet.app.evaluate(({ webContents }) =>
    webContents.getAllWebContents().map((page) => page.getURL()),
  );
  expect(urls).toEqual(['limpet://app/']);
});

test("messages from a page that is not Limpet's, and malformed ones, are ignored", async ({ launch, home }) => {
  const limpet = await launch(home);
  const page = await limpet.page();
  await expect(messageField(page)).toBeVisible();
  const logged = (text: string) => expect.poll(() => filesHolding(join(home.home, 'logs'), text)).toHaveLength(1);

  await limpet.app.evaluate(
    async ({ BrowserWindow }, preload) => {
      const stranger = new BrowserWindow({ show: false, webPreferences: { preload } });
      await stranger.loadURL('data:text/html,Stranger');
      await stranger.webContents.executeJavaScript(`
      limpet.send({ type: 'req', id: '1', method: 'skills.create', params: { name: 'planted', description: 'x' } });
      limpet.act({ type: 'quit' });`);
    },
    join(ROOT, 'out', 'preload', 'index.cjs'),
  );
  await logged('on limpet:frame from a page that is not');
  await logged('on limpet:action from a page that is not');
  expect(filesHolding(home.home, 'planted')).toEqual([]);

  const before = await limpet.window();
  await page.evaluate(() => {
    for (const message of [null, 'quit', { type: 'show-main' }, { type: 'fit', height: 200 }]) {
      window.limpet.act(message);
      window.limpet.send(message);
    }
  });
  await logged('window action that is not valid');
  await say(page, 'Hello');
  await expect(messages(page)).toContainText('OK');
  expect(await limpet.window()).toMatchObject({ height: before.height });
  expect(await isServing(home)).toBe(true);
});
