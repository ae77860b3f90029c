import { once } from 'node:events';
import { request } from 'node:http';
import OpenAI from 'openai';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { PNG, signIn, startLimpet } from '../support/limpet.ts';

const sdkFor = (home) => new OpenAI({ baseURL: `${home.url}/v1`, apiKey: home.token });
const hi = { model: 'limpet', messages: [{ role: 'user', content: 'hi' }] };

async function streamed(home, body = {}) {
  const chunks = await Array.fromAsync(await sdkFor(home).chat.completions.create({ ...hi, stream: true, ...body }));
  return { chunks, text: chunks.map((chunk) => chunk.choices[0]?.delta.content ?? '').join('') };
}

async function statusWith(home, path, headers) {
  const [response] = await once(request(home.url + path, { headers }).end(), 'response');
  return response.resume().statusCode;
}

async function firstAnswer(home, frame) {
  const socket = new WebSocket(home.url.replace('http', 'ws'));
  const challenge = JSON.parse((await once(socket, 'message'))[0]);
  socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
  const closed = once(socket, 'close');
  const [data] = await Promise.race([once(socket, 'message'), closed.then(() => ['null'])]);
  return { challenge, answer: JSON.parse(data), closed, socket };
}

const connect = (params) => ({
  type: 'req',
  id: '1',
  method: 'connect',
  params: { minProtocol: 3, maxProtocol: 4, client: { id: 'cli' }, ...params },
});

test("the handshake is OpenClaw's, and nothing is served before it", async () => {
  const { home } = await startLimpet();
  const good = await firstAnswer(home, connect({ auth: { token: home.token }, scopes: ['operator.read'], unknown: 1 }));
  expect(good.challenge).toMatchObject({
    type: 'event',
    event: 'connect.challenge',
    payload: { nonce: expect.any(String) },
  });
  expect(good.answer).toMatchObject({
    type: 'res',
    id: '1',
    ok: true,
    payload: {
      type: 'hello-ok',
      protocol: 4,
      auth: { role: 'operator', scopes: ['operator.read'] },
      policy: { maxPayload: 26_214_400 },
    },
  });
  expect(good.answer.payload.features.methods).toContain('chat.send');
  good.socket.close();

  const refused = [
    [connect({ auth: { token: 'wrong' } }), 'AUTH_TOKEN_MISMATCH'],
    [connect({}), 'AUTH_TOKEN_MISMATCH'],
    [connect({ auth: { token: home.token }, maxProtocol: 3 }), 'PROTOCOL_MISMATCH'],
    [{ type: 'req', id: '1', method: 'chat.history', params: { sessionKey: 'main' } }, undefined],
    ['not json', undefined],
  ];
  for (const [frame, code] of refused) {
    const { answer, closed } = await firstAnswer(home, frame);
    expect([answer.ok, answer.error.details?.code, (await closed)[0]]).toEqual([false, code, 1008]);
  }
  expect(
    (await firstAnswer(home, connect({ auth: { token: home.token }, pad: 'x'.repeat(200_000) }))).answer,
  ).toBeNull();
});

test('agent answers twice on one id, and a bad request names its fault', async () => {
  const { say, frames, call, socket, home, seen } = await startLimpet();
  await say('hi', { idempotencyKey: 'run-1' });
  const answers = frames.filter(({ payload, type }) => type === 'res' && payload.runId === 'run-1');
  expect(answers.map(({ id, payload }) => [id, payload.status])).toEqual([
    ['2', 'accepted'],
    ['2', 'ok'],
  ]);
  expect(seen('agent').map(({ stream, data }) => `${stream} ${data.phase ?? data.text}`)).toEqual([
    'lifecycle start',
    'assistant OK',
    'lifecycle end',
  ]);

  await expect(call('chat.send', { sessionKey: 'main', message: 5 })).rejects.toThrow(
    /message: expected string.*idempotencyKey/,
  );
  socket.send('{"type":"req","id":"x","method":"constructor"}');
  await expect
    .poll(() => frames.find(({ id }) => id === 'x')?.error)
    .toEqual({ code: 'INVALID_REQUEST', message: 'unknown method: constructor' });
  await expect((await signIn(home, ['operator.read'])).say('hi')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect((await call('health')).ok).toBe(true);
});

test('no web page can drive the gateway or obtain its token', async () => {
  const { home, post, model } = await startLimpet();
  const authorization = `Bearer ${home.token}`;
  expect(await statusWith(home, '/readyz', {})).toBe(200);
  expect(await statusWith(home, '/v1/models', {})).toBe(401);
  expect(await statusWith(home, `/v1/models?token=${home.token}`, { authorization: 'Bearer wrong' })).toBe(401);
  expect(
    await statusWith(home, '/v1/models', {
      authorization,
      host: `localhost:${home.port}`,
      origin: `http://localhost:${home.port}`,
    }),
  ).toBe(200);
  for (const host of ['rebound.example', `127.0.0.1.rebound.example:${home.port}`, 'localhost@rebound.example']) {
    expect(await statusWith(home, '/', { authorization, host, origin: `http://${host}` })).toBe(403);
  }
  for (const origin of ['https://other.example', 'null', 'http://127.0.0.1:1']) {
    const response = await post('/v1/chat/completions', hi, { origin });
    expect([response.status, response.headers.get('access-control-allow-origin')]).toEqual([403, null]);
    const [error] = await once(new WebSocket(home.url.replace('http', 'ws'), { origin }), 'error');
    expect(error.message).toContain('403');
  }
  const page = await fetch(home.url);
  expect(page.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
  expect(await page.text()).not.toContain(home.token);
  for (const path of ['/../main/cli.js', '/assets/..%2f..%2fmain/cli.js'])
    expect(await statusWith(home, path, {})).toBe(401);
  expect(model.requests).toEqual([]);
});

test('the OpenAI SDK gets whole turns, with a session only when it names a user', async () => {
  const { home, model, call } = await startLimpet();
  const sdk = sdkFor(home);
  model.next({ calls: [['read', { path: 'IDENTITY.md' }]] }, 'I am Limpet.');
  const completion = await sdk.chat.completions.create({ ...hi, user: 'ada' });
  expect(completion.choices).toEqual([
    { index: 0, message: { role: 'assistant', content: 'I am Limpet.' }, finish_reason: 'stop' },
  ]);
  expect(completion.usage.prompt_tokens).toBeGreaterThan(1000);
  await sdk.chat.completions.create({ ...hi, model: 'openclaw', user: 'ada' });
  expect(model.requests.at(-1).messages).toHaveLength(6);

  const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG.toString('base64')}` } };
  const messages = [
    { role: 'system', content: 'Answer in French.' },
    { role: 'user', content: 'I am Bo.' },
    { role: 'assistant', content: 'Noted.' },
    { role: 'user', content: [{ type: 'text', text: 'Who am I?' }, image] },
  ];
  await sdk.chat.completions.create({ model: 'openclaw/default', messages });
  expect(model.requests.at(-1).messages).toHaveLength(2);
  expect(JSON.stringify(model.requests.at(-1).messages)).toMatch(
    /Answer in French.*I am Bo.*Noted.*Who am I.*image\.png/,
  );
  expect((await call('sessions.list')).count).toBe(1);
  expect((await sdk.models.list()).data.map(({ id }) => id)).toEqual(['limpet', 'openclaw']);
});

test('a streamed completion joins the steps of a turn, and survives a cut stream', async () => {
  const { home, model } = await startLimpet();
  model.next({ text: 'Looking.', calls: [['read', { path: 'SOUL.md' }]] }, 'Found it, after a rather long look.');
  const { chunks, text } = await streamed(home, { stream_options: { include_usage: true } });
  expect(text).toBe('Looking.\n\nFound it, after a rather long look.');
  expect([
    chunks[0].choices[0].delta.role,
    chunks.at(-2).choices[0].finish_reason,
    chunks.at(-1).usage.completion_tokens,
  ]).toEqual(['assistant', 'stop', 11]);

  model.next({ text: 'The first half of', cut: true }, 'The first half of a whole reply.');
  expect((await streamed(home)).text).toBe('The first half of a whole reply.');
  model.next({ text: 'One way', cut: true }, 'Another way.');
  expect((await streamed(home)).text).toBe('One way\n\n[The reply broke off, and starts again.]\n\nAnother way.');
  expect((await streamed(home, { messages: [{ role: 'user', content: '/stop' }] })).text).toBe('Nothing is running.');
});

test('failures have a status and a cause, and a caller that hangs up stops its turn', async () => {
  const { home, model, post, call } = await startLimpet();
  model.next({ status: 401, error: 'Bad key' });
  await expect(streamed(home)).rejects.toMatchObject({
    status: 502,
    message: expect.stringContaining('did not accept your key'),
  });
  expect(model.requests).toHaveLength(1);
  const statusOf = async (body) => (await post('/v1/chat/completions', body)).status;
  expect([
    await statusOf({ ...hi, model: 'gpt-4o' }),
    await statusOf({ messages: [] }),
    await statusOf('text'),
    await statusOf({ ...hi, pad: 'x'.repeat(27e6) }),
  ]).toEqual([404, 400, 400, 413]);

  model.next({ text: 'Endless', hang: true });
  for await (const _ of await sdkFor(home).chat.completions.create({ ...hi, stream: true })) break;
  await expect.poll(async () => (await call('status')).state).toBe('idle');
});

test('/tools/invoke passes the same policy', async () => {
  const limpet = await startLimpet({ scopes: ['operator.write'] });
  const invoke = async (tool, args) => {
    const response = await limpet.post('/tools/invoke', { tool, args });
    return [response.status, await response.json()];
  };
  expect(await invoke('write', { path: 'a', content: 'x' })).toEqual([
    200,
    { ok: true, result: { content: [{ type: 'text', text: 'Wrote 1 bytes to a.' }] } },
  ]);
  expect(await invoke('read', { path: '../limpet.json' })).toMatchObject([
    404,
    { ok: false, error: { message: expect.stringContaining('closed to tools') } },
  ]);
  expect([
    (await invoke('exec', { command: 'printf hi', elevated: true }))[0],
    (await invoke('nothing', {}))[0],
    (await invoke('read', {}))[0],
  ]).toEqual([404, 404, 400]);
  (await signIn(limpet.home)).answerAll('allow-once');
  expect((await invoke('exec', { command: 'printf hi', elevated: true }))[1].result).toMatchObject({
    content: [{ text: 'hi' }],
    details: { exitCode: 0 },
  });
});
