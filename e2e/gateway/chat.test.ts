import { readFileSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { gate, PNG, startLimpet } from '../support/limpet.ts';
import { textOf } from '../support/model-server.ts';

const userTexts = (request) =>
  request.messages.filter(({ role }) => role === 'user').map((message) => textOf(message).split('\n').at(-1));

function isAlive(pid) {
  try {
    return (
      process.kill(pid, 0) && !(process.platform === 'linux' && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')))
    );
  } catch {
    return false;
  }
}

test('a reply streams, is stored with its cost, and is there after a restart', async () => {
  const limpet = await startLimpet();
  const text = 'A limpet clings to its rock. '.repeat(8);
  limpet.model.next({ thinking: 'Hmm.', text, pieceMs: 15 });
  const final = await limpet.ended(await limpet.send('Tell me about limpets\nplease'));
  const deltas = limpet.seen('chat').filter(({ state }) => state === 'delta');
  expect(deltas.length).toBeGreaterThan(1);
  expect(deltas.map(({ deltaText }) => deltaText).join('')).toBe(text);
  expect(final.message.content).toEqual([{ type: 'text', text }]);

  await limpet.restart();
  expect(await limpet.lines()).toEqual(['user: Tell me about limpets\nplease', `assistant: <thinking>${text}`]);
  const [session] = (await limpet.call('sessions.list')).sessions;
  expect(session).toMatchObject({
    title: 'Tell me about limpets',
    contextWindow: 200_000,
    running: false,
    contextTokens: final.usage.input + final.usage.output,
  });
  expect(session.cost).toBeCloseTo((final.usage.input * 3 + final.usage.output * 15) / 1e6, 10);
  expect((await limpet.call('status')).todayCost).toBe(session.cost);
});

test('the same idempotency key starts one turn, also after a restart', async () => {
  const limpet = await startLimpet();
  const held = gate();
  limpet.model.next({ wait: held.promise, text: 'once' });
  const send = () => limpet.call('chat.send', { sessionKey: 'main', message: 'hi', idempotencyKey: 'k' });
  expect([(await send()).status, (await send()).status]).toEqual(['started', 'in_flight']);
  held.resolve();
  await limpet.ended('k');
  await limpet.restart();
  expect((await send()).status).toBe('ok');
  expect(await limpet.say('hi', { idempotencyKey: 'k' })).toBe('once');
  expect(limpet.model.requests).toHaveLength(1);
});

test('messages sent during a long tool call reach the model once, in order, and the task gets its answer', async () => {
  const { send, ended, model, answerAll, seen, write, call } = await startLimpet();
  answerAll('allow-once');
  model.next({ calls: [['exec', { command: 'echo begun; until [ -e go ]; do sleep 0.05; done' }]] }, 'All four done.');
  const runs = [await send('the task')];
  await expect.poll(() => seen('agent').some(({ data }) => data.result === 'begun\n')).toBe(true);
  for (const text of ['one', 'two', 'three']) runs.push(await send(text));
  expect((await call('chat.history', { sessionKey: 'main' })).session.queued.map(({ text }) => text)).toEqual([
    'one',
    'two',
    'three',
  ]);
  write('go', '');
  for (const run of runs) expect((await ended(run)).message.content[0].text).toBe('All four done.');
  expect(model.requests).toHaveLength(2);
  expect(userTexts(model.requests[1])).toEqual(['the task', 'one', 'two', 'three']);
  expect(model.requests[1].messages.map(({ role }) => role).slice(2)).toEqual([
    'assistant',
    'tool',
    'user',
    'user',
    'user',
  ]);
});

test('a session has one turn at a time, while other sessions go on', async () => {
  const { say, model } = await startLimpet();
  const held = gate();
  model.next({ wait: held.promise, text: 'first' });
  const replies = [say('a'), say('b')];
  await expect.poll(() => model.requests.length).toBe(1);
  expect(await say('elsewhere', { sessionKey: 'other' })).toBe('OK');
  expect(model.requests).toHaveLength(2);
  held.resolve();
  expect(await Promise.all(replies)).toEqual(['first', 'OK']);
  expect(userTexts(model.requests[2])).toEqual(['a', 'b']);
});

test.for([
  ['in the foreground', 100_000],
  ['already in the background', 300],
])('stop skips the queue and ends the whole process tree of a command %s', async ([, yieldMs]) => {
  const { send, say, ended, model, answerAll, read, lines, asked } = await startLimpet();
  answerAll('allow-once');
  const command = `set -m; (trap '' TERM; sleep 90) & echo $! $$ > pids; wait`;
  const later = yieldMs > 1000 ? [['exec', { command: 'touch never' }]] : [];
  model.next({ calls: [['exec', { command, yieldMs, elevated: true }], ...later] }, { hang: true });
  const run = await send('work');
  await expect.poll(() => read('pids')).toMatch(/\n/);
  await expect.poll(() => model.requests.length).toBe(2 - later.length);
  const queued = await send('queued');
  expect(await say('/stop')).toBe('Stopped.');
  expect([(await ended(run)).state, (await ended(queued)).state]).toEqual(['aborted', 'aborted']);
  await expect.poll(() => read('pids').trim().split(' ').map(Number).filter(isAlive)).toEqual([]);
  expect(model.requests).toHaveLength(2 - later.length);
  expect(asked()).toHaveLength(1);
  expect(await lines()).toContain('user: queued');
});

test('stop during a question withdraws it, and stop during a reply keeps its text', async () => {
  const { send, say, ended, call, model, asked, seen, lines } = await startLimpet();
  model.next({ calls: [['exec', { command: 'ls', elevated: true }]] });
  const first = await send('list');
  await expect.poll(asked).toHaveLength(1);
  expect(await call('chat.abort', { sessionKey: 'main' })).toEqual({ ok: true, aborted: true, runIds: [first] });
  await ended(first);
  expect(await call('exec.approval.list')).toEqual([]);

  model.next({ text: 'Half a', calls: [['write', '{"path": "x", "con']], hang: true });
  const second = await send('talk');
  await expect.poll(() => seen('chat').some(({ state }) => state === 'delta')).toBe(true);
  expect((await call('chat.history', { sessionKey: 'main' })).draft.content).toEqual([
    { type: 'text', text: 'Half a' },
  ]);
  await call('chat.abort', { sessionKey: 'main', runId: second });
  await ended(second);
  expect((await lines()).at(-1)).toBe('assistant: Half a');
  expect(await say('go on')).toBe('OK');
  expect(model.requests.at(-1).messages.at(-2)).toEqual({ role: 'assistant', content: 'Half a' });
});

test('retry answers afresh, and after an error goes on without running a tool again', async () => {
  const { say, call, ended, model, lines } = await startLimpet();
  const retry = async (idempotencyKey) =>
    ended((await call('chat.retry', { sessionKey: 'main', idempotencyKey })).runId);
  expect((await retry('early')).errorMessage).toBe('There is no message to retry yet.');
  await say('/new');
  model.next('poor', 'better');
  await say('question');
  await retry('a');
  expect((await lines()).slice(1)).toEqual(['user: question', 'assistant: better']);

  model.next({ calls: [['write', { path: 'a', content: 'x' }]] }, { status: 400, error: 'Bad day' }, 'written');
  await expect(say('write')).rejects.toThrow('Bad day');
  expect((await lines()).at(-1)).toMatch(/^system: .*Bad day/);
  await retry('b');
  expect((await lines()).slice(3)).toEqual([
    'user: write',
    'assistant: <write>',
    'toolResult: Wrote 1 bytes to a.',
    'system: <changes>',
    'assistant: written',
  ]);
});

test('an edit goes on from that message, keeps its attachments, and leaves the old branch in the file', async () => {
  const limpet = await startLimpet();
  await limpet.say('zero');
  limpet.write('USER.md', 'Name: Ada');
  await limpet.say('walrus', { idempotencyKey: 'w', attachments: [{ fileName: 'a.txt', content: btoa('data') }] });
  await limpet.say('later');
  await limpet.ended(await limpet.send('narwhal', { replaces: 'w' }));
  expect(limpet.model.lastText()).toMatch(/Name: Ada[\s\S]*narwhal\n\[Attached: .*a\.txt\]/);
  await limpet.restart();
  expect(await limpet.lines()).toEqual(['user: zero', 'assistant: OK', 'user: narwhal<file>', 'assistant: OK']);
  expect((await limpet.call('sessions.list', { search: 'walrus' })).count).toBe(0);
  expect(readFileSync(limpet.transcriptPaths()[0], 'utf8')).toContain('walrus');
});

test('an image reaches the model by its real type, and other files are saved under safe names', async () => {
  const models = [{ id: 'mock-1', contextWindow: 200_000, input: ['text', 'image'] }];
  const { say, call, model, read, home } = await startLimpet({
    config: { models: { providers: { mock: { models } } } },
  });
  const attachments = [
    { fileName: 'photo.jpg', mimeType: 'image/jpeg', content: PNG.toString('base64') },
    { fileName: '../../limpet.json', content: btoa('one') },
    { fileName: '../../limpet.json', content: btoa('two') },
  ];
  await say('look', { attachments, idempotencyKey: 'm' });
  expect(model.requests[0].messages[1].content[1].image_url.url).toMatch(/^data:image\/png/);
  const { content } = (await call('chat.history', { sessionKey: 'main' })).messages[0];
  expect(content.slice(2).map(({ path }) => path.startsWith(home.workspace) && read(path))).toEqual(['one', 'two']);
  expect(await call('chat.image', { sessionKey: 'main', messageId: 'm', index: content[1].index })).toEqual({
    mimeType: 'image/png',
    data: PNG.toString('base64'),
  });

  model.otherwise = (body) =>
    JSON.stringify(body).includes('image_url') ? { status: 400, error: 'Could not process image' } : 'no image';
  expect([await say('again'), await say('and again')]).toEqual(['no image', 'no image']);
  expect(model.requests).toHaveLength(4);
});

test('bad messages are refused with the reason', async () => {
  const { send } = await startLimpet();
  await expect(send('  ')).rejects.toThrow('The message is empty.');
  await expect(send('x', { attachments: [{ fileName: 'a', content: 'data:x;base64,AA' }] })).rejects.toThrow(
    'not base64',
  );
  await expect(
    send('x', { attachments: [{ content: Buffer.alloc(18.5 * 1024 * 1024).toString('base64') }] }),
  ).rejects.toThrow('over 18 MB');
});

test('commands answer without the model, and /new keeps the old chat', async () => {
  const { say, send, ended, call, model, lines } = await startLimpet();
  await say('old chat');
  expect(await say('/help')).toMatch(/\/new[\s\S]*\/stop[\s\S]*\/status[\s\S]*\/model[\s\S]*\/think[\s\S]*\/help/);
  expect(await say('/STATUS')).toMatch(/mock\/mock-1[\s\S]*of 200,000 tokens[\s\S]*\$0\.00/);
  expect(await say('/think high')).toBe('Thinking is now high.');
  expect(await say('/think lots')).toContain('not a thinking level');
  expect(await say('/model nowhere/x')).toContain('no provider called "nowhere"');
  expect(await say('/model zebra')).toContain('No connected model matches');
  expect(await say('/model mock/other')).toContain('`mock/other`');
  expect(model.requests).toHaveLength(1);

  const [, run] = await Promise.all([send('/new'), send('/etc/hosts is what?')]);
  await ended(run);
  expect(model.requests[1].model).toBe('other');
  expect(userTexts(model.requests[1])).toEqual(['/etc/hosts is what?']);
  const { sessions } = await call('sessions.list');
  expect(sessions.map(({ title }) => title)).toEqual(['/etc/hosts is what?', 'old chat']);
  expect((await lines(sessions[1].key))[0]).toBe('user: old chat');
});

test('chats are found by any word, renamed, paged and deleted', async () => {
  const { say, call, model, transcriptPaths } = await startLimpet();
  model.next('Try the 北京 duck at "Über" 100% of the time');
  await say('Dinner ideas', { sessionKey: 'a' });
  for (const text of ['1', '2', '3']) await say(text, { sessionKey: 'b' });
  await call('sessions.patch', { key: 'b', title: 'Counting' });
  const find = async (search) => (await call('sessions.list', { search })).sessions.map(({ title }) => title);
  for (const words of ['DUCK', '北京', '"über"', '100%', 'time duck', 'dinn'])
    expect(await find(words)).toEqual(['Dinner ideas']);
  expect([await find('count'), await find('duck AND (goose'), await find('_')]).toEqual([['Counting'], [], []]);

  const newest = await call('chat.history', { sessionKey: 'b', limit: 4 });
  const oldest = await call('chat.history', { sessionKey: 'b', limit: 4, before: newest.messages[0].id });
  expect([newest.hasMore, oldest.hasMore, oldest.messages.length, oldest.messages[0].content[0].text]).toEqual([
    true,
    false,
    2,
    '1',
  ]);

  await call('sessions.delete', { key: 'a' });
  expect([await find('duck'), transcriptPaths().length]).toEqual([[], 1]);
});

test('any session key gives a safe file name, in folders that only the owner can open', async () => {
  const { say, transcriptPaths, home } = await startLimpet();
  for (const sessionKey of ['agent:main:telegram:group:-1', '../../CON', 'a|b?*"<>\\']) await say('hi', { sessionKey });
  expect(transcriptPaths().map((path) => /^[\da-f-]{36}\.jsonl$/.test(basename(path)))).toEqual([true, true, true]);
  expect(statSync(home.home).mode & 0o077).toBe(0);
});

test('if the database is lost, the chats are listed again from their files', async () => {
  const limpet = await startLimpet();
  await limpet.say('about walruses');
  await limpet.stop();
  rmSync(join(limpet.home.home, 'state.sqlite'));
  await limpet.start();
  const [session] = (await limpet.call('sessions.list', { search: 'walrus' })).sessions;
  expect(session.key).toBe('agent:main:main');
  expect(await limpet.lines(session.key)).toEqual(['user: about walruses', 'assistant: OK']);
});

test('a model that never stops calling tools is paused', async () => {
  const { say, model } = await startLimpet();
  model.otherwise = () => ({ calls: [['read', { path: 'IDENTITY.md', limit: model.requests.length }]] });
  await expect(say('loop')).rejects.toThrow('Paused after 100 steps');
  expect(model.requests).toHaveLength(100);
});

test('a model that repeats a failing call is paused sooner', async () => {
  const { say, model } = await startLimpet();
  model.otherwise = () => ({ calls: [['read', { path: 'nothing' }]] });
  await expect(say('loop')).rejects.toThrow('keeps making a call that fails');
  expect(model.requests.splice(0)).toHaveLength(3);
  model.otherwise = () => ({ calls: [['read', { path: model.requests.length % 2 ? 'SOUL.md' : 'USER.md' }]] });
  await expect(say('loop')).rejects.toThrow('keeps making the same call');
  expect(model.requests).toHaveLength(10);
});

test('the model is told that a request was stopped', async () => {
  const { send, say, model } = await startLimpet();
  model.next({ hang: true });
  await send('wipe the folder');
  await expect.poll(() => model.requests.length).toBe(1);
  await say('/stop');
  await say('what time is it?');
  expect(model.lastText()).toContain('The owner stopped the request before this one');
  await say('thanks');
  expect(model.lastText()).not.toContain('stopped');
});

test('withdrawing a waiting message, or a stale edit, leaves the running turn alone', async () => {
  const { send, call, ended, model, answerAll, write, read } = await startLimpet();
  answerAll('allow-once');
  model.next({ calls: [['exec', { command: 'touch begun; until [ -e go ]; do sleep 0.05; done; echo whole' }]] });
  const run = await send('task');
  await expect.poll(() => read('begun')).toBe('');
  const [withdrawn] = [await send('never mind'), await send('and this')];
  await call('chat.abort', { sessionKey: 'main', runId: withdrawn });
  expect((await ended(withdrawn)).state).toBe('aborted');
  await expect(send('edit', { replaces: 'gone' })).rejects.toThrow('no longer in this chat');
  await expect(send('x', { sessionKey: 'other', idempotencyKey: run })).rejects.toThrow('another chat');
  write('go', '');
  await ended(run);
  expect(model.requests[1].messages.slice(3).map((message) => textOf(message).split('\n').at(-1))).toEqual([
    'whole',
    'and this',
  ]);
});

test('a retry follows an edited SOUL.md, and a message right after /new goes to the model named', async () => {
  const { say, send, call, ended, write, model } = await startLimpet();
  await say('hi');
  write('SOUL.md', 'Speak like a pirate.');
  await ended((await call('chat.retry', { sessionKey: 'main', idempotencyKey: 'r' })).runId);
  expect(JSON.stringify(model.requests[1])).toContain('pirate');
  const [, run] = await Promise.all([send('/new mock/other'), send('hello')]);
  await ended(run);
  expect(model.requests[2].model).toBe('other');
});
