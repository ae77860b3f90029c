import { expect, test } from 'vitest';
import { freePort } from '../support/home.ts';
import { modelServer, startLimpet } from '../support/limpet.ts';

async function withFallbacks() {
  const spare = await modelServer();
  spare.otherwise = () => 'From the spare.';
  const config = {
    agents: { defaults: { model: { fallbacks: ['mock/sibling', 'spare/m'] } } },
    models: { providers: { spare: { baseUrl: spare.url } } },
  };
  const limpet = await startLimpet({ config });
  return { ...limpet, spare, tried: () => limpet.model.requests.splice(0).map(({ model }) => model) };
}

test('a passing failure is tried again, with a visible status', async () => {
  const { say, model, seen } = await startLimpet();
  model.next(
    { status: 529, error: 'Overloaded' },
    { status: 429, error: 'Slow down', headers: { 'retry-after': '1' } },
  );
  expect(await say('hi')).toBe('OK');
  expect([...new Set(seen('session.changed').map(({ session }) => session.activity))]).toEqual([
    null,
    'mock is having trouble. (Overloaded) Trying again in 1 second…',
    'mock is limiting your requests for 1 second. (Slow down) Trying again in 2 seconds…',
  ]);
});

test('a 30-minute wait is not waited for, and only that model rests', async () => {
  const { say, model, tried, lines } = await withFallbacks();
  model.next({ status: 429, error: 'Too many requests', headers: { 'retry-after': '1800' } });
  expect([await say('one'), await say('two')]).toEqual(['OK', 'OK']);
  expect(tried()).toEqual(['mock-1', 'sibling', 'sibling']);
  expect((await lines())[1]).toBe(
    'system: mock is limiting your requests for 30 minutes. (Too many requests) sibling answered instead.',
  );
});

test('a billing refusal rests the whole provider, and with nothing left each cause is named', async () => {
  const { say, model, spare, tried } = await withFallbacks();
  model.otherwise = () => ({ status: 403, error: 'Your credit balance is too low' });
  expect([await say('one'), await say('two')]).toEqual(['From the spare.', 'From the spare.']);
  expect(tried()).toEqual(['mock-1']);
  spare.next({ status: 401, error: 'Key revoked' });
  await expect(say('three')).rejects.toThrow(
    /spare did not accept your key[\s\S]*Key revoked[\s\S]*mock refused because of billing.*credit balance/,
  );
  model.otherwise = () => 'Paid.';
  expect(await say('four')).toBe('Paid.');
});

test.for([
  [{ status: 429, error: 'Later', headers: { 'retry-after': '1800' } }, 'limiting your requests for 30 minutes'],
  [
    { status: 429, error: 'You exceeded your current quota, please check your plan and billing details.' },
    'because of billing',
  ],
  [{ status: 404, error: 'model not found' }, 'has no model "mock-1" at 127.0.0.1'],
  [{ text: '' }, 'sent an empty reply'],
  [{ thinking: 'On and on', finish: 'length' }, 'reached its output limit'],
  [{ text: 'Start', hang: true }, 'sent nothing for 1 second'],
])('a lasting failure is named after one request, and the chat goes on: %j', async ([step, cause]) => {
  const { say, model } = await startLimpet({ config: { models: { providers: { mock: { timeoutSeconds: 1 } } } } });
  model.next(step);
  await expect(say('hi')).rejects.toThrow(cause);
  expect(model.requests).toHaveLength(1);
  expect(await say('again')).toBe('OK');
});

test('a slow reply is not a silent one', async () => {
  const { say, model } = await startLimpet({ config: { models: { localTimeoutSeconds: 1, timeoutSeconds: 0.01 } } });
  model.next({ text: 'x'.repeat(16 * 15), pieceMs: 100 });
  expect(await say('hi')).toHaveLength(240);
});

test('a server that is down is named, and shows as offline; stop ends the waiting', async () => {
  const port = await freePort();
  const { say, send, ended, call, seen } = await startLimpet({
    config: { models: { providers: { mock: { baseUrl: `http://127.0.0.1:${port}` } } } },
  });
  const run = await send('hi');
  await expect.poll(() => seen('session.changed').at(-1).session.activity).toContain('Trying again');
  await say('/stop');
  expect((await ended(run)).state).toBe('aborted');
  await expect(say('hi')).rejects.toThrow(`cannot be reached at 127.0.0.1:${port}`);
  await expect.poll(async () => (await call('status')).state).toBe('offline');
});

test('a failure costs the chat nothing: no thinking, no history, and no key in a notice', async () => {
  const models = [
    { id: 'mock-1', contextWindow: 200_000 },
    { id: 'small', contextWindow: 4000 },
  ];
  const { say, model, lines } = await startLimpet({
    config: {
      agents: { defaults: { model: { fallbacks: ['mock/small'] } } },
      models: { providers: { mock: { models } } },
    },
  });
  model.next({ thinking: 'Kept.', calls: [['read', { path: '.' }]] });
  await say('x'.repeat(12_000));
  const limited = {
    status: 429,
    error: 'thinking block, image: limit for sk-made-up-for-tests',
    headers: { 'retry-after': '2' },
  };
  model.next({ status: 400, error: 'No' }, { status: 400, error: 'No' });
  await expect(say('fails')).rejects.toThrow('refused');
  model.next(limited);
  await say('falls back');
  const [first, last] = [model.requests[1], model.requests.findLast((request) => request.model === 'mock-1')];
  expect(last.messages.slice(0, first.messages.length)).toEqual(first.messages);
  expect((await lines()).join()).toMatch(/limit for \[secret hidden/);
});
