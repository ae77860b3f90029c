import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../support/home.ts';
import { needsSandbox, startLimpet } from '../support/limpet.ts';

const toolsOf = (model) => model.requests.at(-1).tools.map((tool) => tool.function.name);
const KEY = `ghp_${'aB3dE6gH9'.repeat(4)}`;

test('the daily cap is checked before each call, also within a turn, and holds across a restart', async () => {
  const limpet = await startLimpet({ config: { spend: { dailyLimit: 0.02 } } });
  const { model } = limpet;
  model.otherwise = () => ({ calls: [['read', { path: 'SOUL.md', limit: model.requests.length }]] });
  await expect(limpet.say('loop')).rejects.toThrow(/daily limit of \$0\.02/i);
  const made = model.requests.length;
  await limpet.restart();
  await expect(limpet.say('again')).rejects.toThrow(/daily limit/i);
  const { todayCost, problems } = await limpet.call('status');
  expect([model.requests.length, problems.length, todayCost > 0.01 && todayCost <= 0.02]).toEqual([made, 1, true]);
  expect((await limpet.call('usage.summary')).chats).toEqual([
    expect.objectContaining({ title: 'loop', cost: expect.closeTo(todayCost, 8) }),
  ]);
  await limpet.call('config.set', { key: 'spend.dailyLimit', value: 1 });
  model.otherwise = () => 'OK';
  expect([await limpet.say('now'), (await limpet.call('status')).problems]).toEqual(['OK', []]);
});

test('a model with no price counts in tokens, and so does a reply that was stopped', async () => {
  const config = ({ url }) => ({
    spend: { dailyUnpricedTokens: 4500 },
    agents: { defaults: { model: 'openrouter/new/model' } },
    models: { providers: { openrouter: { baseUrl: url, apiKey: 'made-up' } } },
  });
  const { say, send, ended, seen, model, call } = await startLimpet({ config });
  model.next({ text: 'Half', hang: true });
  const run = await send('one');
  await expect.poll(() => seen('chat')).toHaveLength(1);
  await say('/stop');
  await ended(run);
  expect((await call('usage.summary')).days.at(-1).unpricedTokens).toBeGreaterThan(1000);
  await say('two');
  await expect(say('three')).rejects.toThrow('4,500 tokens');
});

test('profiles and lists decide which tools there are, however they are called', async () => {
  const limpet = await startLimpet({
    config: { tools: { profile: 'coding', deny: ['GROUP:runtime', 'web_*', 'del*'] } },
  });
  expect(await limpet.use('bash', { command: 'ls' })).toContain('switched off');
  expect(await limpet.use('use_tool', { name: 'delete', args: '{"path": "SOUL.md"}' })).toContain('switched off');
  expect(toolsOf(limpet.model)).toEqual(['read', 'write', 'edit', 'use_tool']);
  limpet.home.configure({ tools: { profile: 'minimal', alsoAllow: ['read'] } });
  await limpet.restart();
  await limpet.say('hi');
  expect(toolsOf(limpet.model)).toEqual(['read', 'use_tool']);
  expect((await limpet.post('/tools/invoke', { tool: 'write', args: { path: 'a', content: '' } })).status).toBe(404);
});

test.for([
  [{ askEveryTime: true }, 'read', { path: 'SOUL.md' }, 'said no'],
  [{ deny: 'exec' }, 'read', { path: 'SOUL.md' }, 'said no'],
  [{ exec: { ask: 'always' } }, 'exec', { command: 'echo hi' }, 'said no'],
  [{ exec: { security: 'deny' } }, 'exec', { command: 'echo hi' }, 'switched commands off'],
  [{ exec: { ask: 'off' } }, 'exec', { command: 'id', elevated: true }, 'switched asking off'],
  [{ exec: { security: 'full' } }, 'exec', { command: 'id', elevated: true }, 'uid='],
  [{ exec: { safeBins: ['id'] } }, 'exec', { command: 'id', elevated: true }, 'uid='],
])('the tool settings %j are obeyed', async ([tools, name, args, result]) => {
  const { use, answerAll } = await startLimpet({ config: { tools } });
  answerAll('deny');
  expect(await use(name, args)).toContain(result);
});

test('a named secret reaches its host, and nothing else', async (context) => {
  const received = [];
  const server = await listen((request, response) =>
    response.end(`got ${received[received.push(request.headers.authorization) - 1]}`),
  );
  onTestFinished(server.close);
  const limpet = await startLimpet();
  await needsSandbox(limpet, context);
  await limpet.call('secrets.set', { name: 'SHOP_KEY', value: 'canary-shop-value', hosts: [server.url] });
  const result = await limpet.use('exec', {
    command: `echo $SHOP_KEY | base64; env; curl -sS -H "Authorization: Bearer $SHOP_KEY" ${server.url}`,
  });
  expect([received, limpet.asked()]).toEqual([['Bearer canary-shop-value'], []]);
  expect(result).toContain('got Bearer [secret hidden');
  expect(JSON.stringify([limpet.model.requests, limpet.frames])).not.toMatch(
    new RegExp(`canary-shop|${btoa('canary-shop-')}`),
  );
  expect(limpet.model.requests[0].messages[0].content).toContain(`$SHOP_KEY for 127.0.0.1:${server.port}`);
});

test('a secret with no host asks by name, and a one-time code is asked for last and never kept', async () => {
  const limpet = await startLimpet();
  await limpet.call('secrets.set', { name: 'DB_PASS', value: 'hunter-22', hosts: [] });
  limpet.on('exec.approval.requested', ({ id, request }) =>
    limpet.call('exec.approval.resolve', {
      id,
      decision: 'allow-once',
      code: request.kind === 'code' ? '918273' : undefined,
    }),
  );
  const command = 'echo $DB_PASS $ONE_TIME_CODE; expr $ONE_TIME_CODE + 1';
  expect(await limpet.use('exec', { command, code: 'The bank' })).toBe(
    '[secret hidden by Limpet] [secret hidden by Limpet]\n918274',
  );
  expect(limpet.asked().map(({ kind }) => kind)).toEqual(['command', 'code']);
  expect(limpet.asked()[0].touches).toContain('Is given the secret DB_PASS');
  await limpet.stop();
  for (const file of [...limpet.transcriptPaths(), join(limpet.home.home, 'state.sqlite')])
    expect(readFileSync(file, 'latin1')).not.toMatch(/918273|hunter-22/);
});

test('a key typed into a file or a chat never reaches the model, and can be moved', async () => {
  const { say, use, call, write, read, model } = await startLimpet();
  write('TOOLS.md', `GitHub: ${KEY}\nPrinter: upstairs`);
  await say(`Use ${KEY.replace('aB3', 'zZ9')} please`);
  expect(await use('read', { path: 'TOOLS.md' })).toContain('upstairs');
  expect(JSON.stringify(model.requests)).not.toContain('ghp_');
  const [{ id }] = (await call('secrets.list')).found;
  await call('secrets.move', { id, name: 'GITHUB_TOKEN', hosts: ['api.github.com'] });
  expect([read('TOOLS.md'), (await call('secrets.list')).found]).toEqual([
    'GitHub: $GITHUB_TOKEN\nPrinter: upstairs',
    [],
  ]);
});

test('the security audit names risky settings', async () => {
  const { call } = await startLimpet({ config: { tools: { exec: { security: 'full' } } } });
  expect((await call('security.audit')).findings[0]).toMatchObject({
    severity: 'high',
    fix: expect.stringContaining('tools.exec.security'),
  });
});
