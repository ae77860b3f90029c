import { readFileSync } from 'node:fs';
import { needsSandbox } from '../support/needs-sandbox.ts';
import { button, expect, expectReply, KEY, say, test } from './fixture.ts';

test.use({ hasModel: false });

test('a key is tested, and the owner is told that it is not encrypted', async ({ app, model }) => {
  test.skip(process.platform !== 'linux', 'Only on Linux does a clean environment leave the keychain out of reach.');
  await button(app, 'OpenAI-compatible server').click();
  await app.getByLabel('Server address').fill(model.url);
  await app.getByLabel('API key').fill('sk-wrong');
  await button(app, 'Connect').click();
  await expect(app.getByRole('alert')).toContainText('Incorrect API key');

  await app.getByLabel('API key').fill(KEY);
  await button(app, 'Connect').click();
  await expect(app.getByText('Your key is not encrypted')).toBeVisible();
  await button(app, 'Continue').click();
  await say(app, 'Hello');
  await expectReply(app, 'OK');

  await button(app, 'Settings').click();
  await expect(app.getByRole('region', { name: 'Providers' })).toContainText('not encrypted');
  await button(app, 'Disconnect OpenAI-compatible server').click();
  await button(app, 'Disconnect').click();
  await expect(app.getByRole('heading', { name: 'Welcome to Limpet' })).toBeVisible();
});

test('a running local server is one click away', async ({ page, home, gateway, model }) => {
  await needsSandbox();
  home.configure({ models: { providers: { lmstudio: { baseUrl: model.url, apiKey: KEY } } } });
  await page.goto((await gateway.start()).replace('/#', '/?view=quick#'));
  await expect(page.getByText('Choose a model first')).toBeVisible();
  await page.goto(home.url);
  await expect(page.getByText(/sandbox.*Limpet asks/)).toBeVisible();
  await expect(page.getByLabel('Daily limit')).toHaveValue('5');
  await page.getByLabel('Daily limit').fill('2.5');
  await button(page, 'Use LM Studio').click();
  await say(page, 'Hello');
  await expectReply(page, 'OK');
  expect(readFileSync(home.configPath, 'utf8')).toMatch(/dailyLimit"?: 2\.5/);
});

test('where there is no sandbox, it promises none', async ({ page, home, gateway }) => {
  home.configure({ agents: { defaults: { sandbox: { mode: 'off' } } } });
  await page.goto(await gateway.start());
  await expect(page.getByText('There is no sandbox on this computer')).toBeVisible();
});
