import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { createGateway } from '../../src-main/gateway/gateway.ts';
import { ROOT } from '../support/headless.ts';
import { startLimpet } from '../support/limpet.ts';
import { textOf } from '../support/model-server.ts';

test('killed between a call and its result: the turn resumes once, and nothing runs again', async () => {
  const limpet = await startLimpet({ separate: true });
  const { model } = limpet;
  limpet.answerAll('allow-once');
  const calls = ['echo one >> log', 'echo two >> log; sleep 3', 'echo three >> log'].map((command) => [
    'exec',
    { command },
  ]);
  model.next({ calls }, 'Recovered.');
  await limpet.send('work');
  await expect.poll(() => limpet.read('log')).toBe('one\ntwo\n');
  await limpet.send('sent just before the crash');
  await limpet.restart('SIGKILL');

  await expect
    .poll(async () => (await limpet.lines()).filter((line) => !line.startsWith('system')).slice(-3))
    .toEqual(['assistant: Recovered.', 'user: sent just before the crash', 'assistant: OK']);
  expect(model.requests[1].messages.slice(3).map(textOf)).toEqual([
    '[Done, with no output.]',
    expect.stringMatching(/^Outcome unknown/),
    expect.stringMatching(/^Not run/),
  ]);
  await limpet.restart('SIGKILL');
  await limpet.say('anything else?');
  expect(model.requests).toHaveLength(4);
  expect(limpet.read('log')).toBe('one\ntwo\n');
});

test.for(['SIGKILL', 'SIGTERM'])('turns in flight at %s each get exactly one answer', async (signal) => {
  const limpet = await startLimpet({ separate: true });
  const keys = ['a', 'b', 'c'];
  for (const sessionKey of keys) {
    limpet.model.next({ hang: true });
    await limpet.send(`to ${sessionKey}`, { sessionKey });
  }
  await expect.poll(() => limpet.model.requests.length).toBe(3);
  await limpet.restart(signal);
  for (const key of keys) await expect.poll(() => limpet.lines(key)).toEqual([`user: to ${key}`, 'assistant: OK']);
  expect(limpet.model.requests).toHaveLength(6);
});

test('a reply stored just before a crash is not asked for again', async () => {
  const limpet = await startLimpet();
  await limpet.say('hi', { idempotencyKey: 'k' });
  await limpet.stop();
  const db = new Sqlite(join(limpet.home.home, 'state.sqlite'));
  db.prepare('UPDATE inbox SET outcome = NULL, input = ?').run(
    JSON.stringify({ kind: 'message', id: 'k', text: 'hi' }),
  );
  db.close();
  await limpet.start();
  expect(await limpet.say('hi', { idempotencyKey: 'k' })).toBe('OK');
  expect(limpet.model.requests).toHaveLength(1);
  expect(await limpet.lines()).toEqual(['user: hi', 'assistant: OK']);
});

test('a turn that is cut short again and again is given up', async () => {
  const limpet = await startLimpet();
  limpet.model.otherwise = () => ({ hang: true });
  await limpet.send('cursed');
  for (let start = 1; start <= 4; start++) {
    await expect.poll(() => limpet.model.requests.length).toBe(start);
    await limpet.restart();
  }
  await expect.poll(() => limpet.lines()).toEqual(['user: cursed', expect.stringContaining('cut short several times')]);
});

test('a stream that breaks inside a call leaves no trace of it', async () => {
  const { say, model, path, lines } = await startLimpet();
  model.next({ text: 'Writing', calls: [['write', '{"path": "a", "content": "hal']], cut: true }, 'Second try.');
  expect(await say('write')).toBe('Second try.');
  expect(model.requests[1]).toEqual(model.requests[0]);
  expect(existsSync(path('a'))).toBe(false);
  expect(await lines()).toEqual(['user: write', 'assistant: Second try.']);
});

test('a torn last line and a damaged call cost only themselves', async () => {
  const limpet = await startLimpet();
  await limpet.use('read', { path: 'IDENTITY.md' });
  await limpet.stop();
  const [path] = limpet.transcriptPaths();
  writeFileSync(
    path,
    readFileSync(path, 'utf8').replace(/^.*"type":"toolCall".*$/m, '{"id": "x", "type": "message", "message": 5}'),
  );
  appendFileSync(path, '{"id":"torn","type":"mess');
  await limpet.start();
  expect(await limpet.say('after')).toBe('OK');
  await limpet.restart();
  expect((await limpet.lines()).filter((line) => line.startsWith('user'))).toEqual(['user: go', 'user: after']);
});

test('a second gateway, and state from a newer version, are refused', async () => {
  const { home, stop } = await startLimpet();
  const another = () => createGateway({ home: home.home, appRoot: ROOT, env: home.env });
  expect(another).toThrow('already running');
  await stop();
  const state = join(home.home, 'state.sqlite');
  const db = new Sqlite(state);
  db.pragma('user_version = 99');
  db.close();
  const before = readFileSync(state);
  expect(another).toThrow('a newer Limpet wrote it');
  expect(readFileSync(state).equals(before)).toBe(true);
});

test('quitting in mid-reply asks again, with no half reply in the request or the chat', async () => {
  const limpet = await startLimpet();
  limpet.model.next({ text: 'Half of', hang: true });
  await limpet.send('hi');
  await expect.poll(() => limpet.seen('chat')).toHaveLength(1);
  await limpet.restart();
  await expect.poll(() => limpet.lines()).toEqual(['user: hi', 'assistant: OK']);
  expect(limpet.model.requests[1]).toEqual(limpet.model.requests[0]);
});

test('a stopped turn, and a call whose caller is gone, are not resumed', async () => {
  const limpet = await startLimpet({ separate: true });
  limpet.answerAll('allow-once');
  limpet.model.next({ hang: true }, { calls: [['exec', { command: "trap '' TERM; touch begun; sleep 3" }]] });
  limpet.post('/v1/chat/completions', { messages: [{ role: 'user', content: 'one-off' }] }).catch(() => {});
  await expect.poll(() => limpet.model.requests.length).toBe(1);
  await limpet.send('work');
  await expect.poll(() => limpet.read('begun')).toBe('');
  limpet.send('/stop').catch(() => {});
  await limpet.call('status');
  await limpet.restart('SIGKILL');
  await limpet.say('next');
  expect(limpet.model.requests).toHaveLength(3);
  expect(limpet.model.lastText()).toContain('stopped the request');
});
