import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import keytar from 'keytar';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../support/home.ts';
import { modelServer, startLimpet } from '../support/limpet.ts';

const KEY = 'sk-made-up-first-run-key';

/** An Ollama whose model is trained for 262k tokens. */
async function ollama() {
  const chats = [];
  const server = await listen(async (request, response) => {
    const answer = (body) => response.end(`${JSON.stringify(body)}\n`);
    if (request.url === '/api/tags') return answer({ models: [{ name: 'nomic-embed-text' }, { name: 'qwen3:8b' }] });
    if (request.url === '/api/show')
      return answer({ capabilities: ['tools', 'thinking'], model_info: { 'qwen3.context_length': 262_144 } });
    chats.push(await json(request));
    response.write(`${JSON.stringify({ message: { thinking: 'Hm.' } })}\n{"message":{"cont`);
    response.write('ent":"OK"}}\n');
    answer({ done: true, done_reason: 'stop', prompt_eval_count: 900, eval_count: 2 });
  });
  onTestFinished(server.close);
  return { ...server, chats };
}

test('before a model is chosen, a message is kept and says what to do', async () => {
  const { say, call, lines } = await startLimpet({ firstRun: true });
  expect(await call('status')).toMatchObject({ model: null, state: 'offline', problems: [] });
  await expect(say('hi')).rejects.toThrow('No model is set up yet');
  expect((await lines())[0]).toBe('user: hi');
});

test('first run offers a key in the environment and a running server, and shows no key', async () => {
  const [local, studio] = [await ollama(), await modelServer({ models: ['gemma', 'text-embedding'] })];
  const { call } = await startLimpet({
    firstRun: true,
    env: { ANTHROPIC_API_KEY: KEY, OLLAMA_HOST: `0.0.0.0:${local.port}` },
    config: { models: { providers: { ollama: { baseUrl: undefined }, lmstudio: { baseUrl: studio.url } } } },
  });
  const { providers } = await call('models.providers');
  expect(providers.filter(({ found }) => found).map(({ id, found, models }) => [id, models ?? found])).toEqual([
    ['anthropic', 'Found ANTHROPIC_API_KEY'],
    ['ollama', ['qwen3:8b']],
    ['lmstudio', ['gemma']],
  ]);
  expect(providers.filter(({ connected }) => connected)).toEqual([]);
  expect(JSON.stringify(providers)).not.toContain(KEY);
});

test('a wrong key saves nothing; with no keychain, a right one goes to a private file and says so', async () => {
  const server = await modelServer({ key: KEY });
  const limpet = await startLimpet({ firstRun: true });
  const { configPath, home } = limpet.home;
  const before = readFileSync(configPath, 'utf8');
  const connect = (more) => limpet.call('models.connect', { provider: 'custom', baseUrl: server.url, ...more });
  await expect(connect({ apiKey: 'wrong' })).rejects.toThrow('Incorrect API key');
  await expect(connect({ apiKey: 'wrong', model: 'mock-1' })).rejects.toThrow('did not accept your key');
  await expect(connect({ apiKey: 'two words' })).rejects.toThrow('Copy it again');
  await expect(connect({ baseUrl: 'localhost:80' })).rejects.toThrow('must start with http');
  expect(readFileSync(configPath, 'utf8')).toBe(before);

  expect(await connect({ apiKey: ` ${KEY}\n` })).toEqual({ model: 'custom/mock-1', keyStorage: 'file' });
  expect(statSync(join(home, 'secrets.json')).mode & 0o777).toBe(0o600);
  expect(readFileSync(configPath, 'utf8')).not.toContain(KEY);
  await limpet.restart();
  expect(await limpet.say('hi')).toBe('OK');

  const elsewhere = await modelServer({ key: KEY });
  await expect(connect({ baseUrl: elsewhere.url })).rejects.toThrow('401');
  await limpet.call('models.disconnect', { provider: 'custom' });
  expect((await limpet.call('status')).model).toBeNull();
  expect(readFileSync(join(home, 'secrets.json'), 'utf8')).not.toContain(KEY);
});

test('a long secret fits the Windows keychain, and a locked keychain is named and recovers', async () => {
  const entries = new Map();
  onTestFinished(() => void vi.resetAllMocks());
  keytar.setPassword.mockImplementation(async (_, account, value) =>
    value.length > 2560 ? Promise.reject() : entries.set(account, value),
  );
  const key = 'k'.repeat(5000);
  const server = await modelServer({ key });
  const limpet = await startLimpet({ firstRun: true });
  expect(
    (await limpet.call('models.connect', { provider: 'custom', baseUrl: server.url, apiKey: key })).keyStorage,
  ).toBe('keychain');
  await limpet.restart();
  keytar.getPassword.mockRejectedValue(new Error('locked'));
  await expect(limpet.say('hi')).rejects.toThrow('keychain is locked');
  keytar.getPassword.mockImplementation(async (_, account) => entries.get(account));
  expect(await limpet.say('hi')).toBe('OK');
});

test('Ollama is asked for the window that the budget uses, and a tiny one is warned of', async () => {
  const { url, chats } = await ollama();
  const sized = (contextWindow) => ({
    models: { providers: { ollama: { baseUrl: url, models: [{ id: 'qwen3:8b', contextWindow }] } } },
  });
  const limpet = await startLimpet({ firstRun: true, config: sized(1024) });
  expect((await limpet.call('models.connect', { provider: 'ollama' })).warning).toContain('holds only 1,024 tokens');
  await expect(limpet.say('hi')).rejects.toThrow('choose a model with a larger window');

  for (const [chosen, used] of [
    [undefined, 16_384],
    [12_000, 12_000],
  ]) {
    limpet.home.configure({ ...sized(chosen), agents: { defaults: { model: 'ollama/qwen3:8b' } } });
    await limpet.restart();
    for (let turn = 0; turn < 8; turn++) expect(await limpet.say('x'.repeat(8000))).toBe('OK');
    const { options, think, truncate } = chats.at(-1);
    expect([options.num_ctx, think, truncate]).toEqual([used, true, false]);
    expect(JSON.stringify(chats.at(-1)).length / 4 + options.num_predict).toBeLessThan(used);
    expect((await limpet.call('sessions.list')).sessions[0]).toMatchObject({ contextWindow: used, contextTokens: 902 });
  }
});

test.for([
  ['openrouter', 'callback_url', { key: 'signed-in-secret' }],
  [
    'openai',
    'redirect_uri',
    {
      access_token: 'signed-in-secret',
      refresh_token: 'r',
      id_token: 'i',
      expires_in: 3600,
      scope: 'chatgpt.tokens.use.direct',
    },
  ],
])('signing in to %s stores the credential and uses it', async ([provider, returnParameter, grant]) => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1', auth: { apiKeys: ['signed-in-secret'] } });
  mock.onMessage(/./, { content: 'Signed in.' });
  await mock.start();
  const exchanges = [];
  const issuer = await listen(async (request, response) => {
    exchanges.push(await text(request));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(grant));
  });
  // The address of the token exchange is fixed in pi, so it is turned to loopback here.
  const realFetch = fetch;
  vi.stubGlobal('fetch', (url, options) => realFetch(String(url).startsWith('https:') ? issuer.url : url, options));
  onTestFinished(() => Promise.all([mock.stop(), issuer.close(), vi.unstubAllGlobals()]));

  const limpet = await startLimpet({
    firstRun: true,
    config: { models: { providers: { [provider]: { baseUrl: `${mock.url}/v1` } } } },
  });
  const abandoned = expect(limpet.call('models.signIn', { provider })).rejects.toThrow('not finished');
  await expect.poll(() => limpet.seen('models.signIn')).toHaveLength(1);
  await limpet.call('models.cancelSignIn');
  await abandoned;

  limpet.on('models.signIn', ({ url }) => {
    const asked = new URL(url).searchParams;
    fetch(`${asked.get(returnParameter)}?code=the-code&client_id=issued&state=${asked.get('state')}`).catch(() => {});
  });
  await limpet.call('models.signIn', { provider });
  expect(exchanges[0]).toContain('the-code');
  await limpet.restart();
  expect(await limpet.say('hi')).toBe('Signed in.');
  await expect(limpet.call('models.signIn', { provider: 'anthropic' })).rejects.toThrow('has no sign-in');
});

test('a key in the environment neither follows a new address nor replaces a typed key', async () => {
  const server = await modelServer({ key: KEY });
  const { call } = await startLimpet({ firstRun: true, env: { OPENROUTER_API_KEY: KEY } });
  await expect(call('models.connect', { provider: 'openrouter', model: 'a/b', baseUrl: server.url })).rejects.toThrow(
    'There is no key',
  );
  const typed = await modelServer({ key: 'typed' });
  await call('models.connect', { provider: 'openrouter', model: 'a/b', baseUrl: typed.url, apiKey: 'typed' });
  await call('models.connect', { provider: 'openrouter', model: 'a/c' });
  expect([server.requests.length, typed.requests.length]).toEqual([0, 2]);
});
