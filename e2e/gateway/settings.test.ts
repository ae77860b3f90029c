import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { freePort, listen } from '../support/home.ts';
import { startLimpet } from '../support/limpet.ts';

const problemsOf = (limpet) => async () => (await limpet.call('status')).problems.map(({ message }) => message);

test('an edit to the file takes effect at once, and a syntax error leaves the last good settings', async () => {
  const limpet = await startLimpet();
  limpet.home.configure({ agents: { defaults: { model: 'mock/second' } } });
  await expect.poll(async () => (await limpet.call('status')).model).toBe('mock/second');

  writeFileSync(limpet.home.configPath, '{\n  gateway: { port: 1 \n  models: {} }');
  await expect.poll(problemsOf(limpet)).toEqual([expect.stringMatching(/syntax error.*line 3/)]);
  await limpet.say('hi');
  expect(limpet.model.requests[0].model).toBe('second');
  await expect(limpet.call('config.set', { key: 'desktop.notifications', value: false })).rejects.toThrow('Not saved');
});

test('a mistake in one provider switches off only that one, and says what to write', async () => {
  const limpet = await startLimpet({
    env: { OPENAI_API_KEY: 'made-up' },
    config: { models: { providers: { openai: { baseURL: 'http://127.0.0.1:9' } } } },
  });
  expect(await problemsOf(limpet)()).toEqual([
    'models.providers.openai.baseURL: did you mean "baseUrl"? The provider openai is off until this is mended.',
  ]);
  expect(await limpet.say('/model openai/gpt-4o')).toContain('OpenAI is off because of a mistake');
  expect(await limpet.say('hi')).toBe('OK');
});

test("a save keeps the owner's comments, and a bad one changes nothing", async () => {
  const { call, home } = await startLimpet();
  const original = `// Mine\n${readFileSync(home.configPath, 'utf8').replace('"gateway"', '/* the port */ gateway')}`;
  writeFileSync(home.configPath, original);
  await expect(call('config.set', { key: 'gateway.port', value: 70_000 })).rejects.toThrow(
    'Not saved. gateway.port: expected number to be <=65535.',
  );
  await expect(call('config.set', { key: 'agents.defaults.userTimezone', value: 'Mars/Base' })).rejects.toThrow(
    'such as "Europe/Berlin"',
  );
  await expect(call('config.set', { key: 'gateway.auth.token', value: 'x' })).rejects.toThrow(
    'not in the settings form',
  );
  expect(readFileSync(home.configPath, 'utf8')).toBe(original);

  const hotkey = async () => (await call('config.get')).settings.find(({ key }) => key === 'desktop.hotkey').value;
  await call('config.set', { key: 'desktop.hotkey', value: 'Alt+L' });
  expect(await hotkey()).toBe('Alt+L');
  await call('config.set', { key: 'desktop.hotkey', value: null });
  expect(await hotkey()).toBe('CommandOrControl+Shift+Space');
  expect(readFileSync(home.configPath, 'utf8')).toMatch(/^\/\/ Mine\n[\s\S]*\/\* the port \*\/ gateway/);
  expect(JSON.stringify(await call('config.get'))).not.toContain(home.token);
});

test('a taken port is reported while the rest runs, and a free one is taken up live', async () => {
  const limpet = await startLimpet();
  const squatter = await listen();
  onTestFinished(squatter.close);
  await limpet.call('config.set', { key: 'gateway.port', value: squatter.port });
  await expect.poll(problemsOf(limpet)).toEqual([expect.stringContaining(`Port ${squatter.port} is in use`)]);
  expect(await limpet.say('hi')).toBe('OK');

  const port = await freePort();
  await limpet.call('config.set', { key: 'gateway.port', value: port });
  await expect.poll(problemsOf(limpet)).toEqual([]);
  expect((await fetch(`http://127.0.0.1:${port}/readyz`)).status).toBe(200);
});

test('with no token in the settings a private one is made, and those with the old one are signed out', async () => {
  const { home, socket, post } = await startLimpet();
  home.configure({ gateway: { auth: { mode: 'none', token: undefined } } });
  await once(socket, 'close');
  const file = join(home.home, 'gateway.token');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const call = { tool: 'read', args: { path: '.' } };
  expect((await post('/tools/invoke', call)).status).toBe(401);
  expect(
    (await post('/tools/invoke', call, { authorization: `Bearer ${readFileSync(file, 'utf8').trim()}` })).status,
  ).toBe(200);
});

test('the log rotates, and its files are bounded', async () => {
  const { gateway, home } = await startLimpet();
  for (let line = 0; line < 350; line++) gateway.log.info('x'.repeat(100_000));
  await gateway.close();
  const sizes = readdirSync(join(home.home, 'logs')).map((name) => statSync(join(home.home, 'logs', name)).size);
  expect(sizes).toHaveLength(5);
  expect(Math.max(...sizes)).toBeLessThan(5.5 * 1024 * 1024);
});

test('a syntax error at start keeps the last good settings', async () => {
  const limpet = await startLimpet();
  await limpet.stop();
  writeFileSync(limpet.home.configPath, '{ a: 1 b: 2 }');
  await limpet.start();
  expect([await limpet.say('hi'), await problemsOf(limpet)()]).toEqual([
    'OK',
    [expect.stringContaining('syntax error')],
  ]);
});

test('a workspace that cannot be opened is reported, and the message is kept for a retry', async () => {
  const limpet = await startLimpet({ config: { agents: { defaults: { workspace: 'limpet.json/inside' } } } });
  expect(await problemsOf(limpet)()).toEqual([expect.stringContaining('Check agents.defaults.workspace')]);
  await expect(limpet.say('remember me')).rejects.toThrow('cannot be opened');
  limpet.home.configure({});
  await expect.poll(problemsOf(limpet)).toEqual([]);
  await limpet.ended((await limpet.call('chat.retry', { sessionKey: 'main', idempotencyKey: 'r' })).runId);
  expect(limpet.model.lastText()).toContain('remember me');
});
