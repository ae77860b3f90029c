import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../support/home.ts';
import { needsSandbox, startLimpet } from '../support/limpet.ts';

const today = () => `memory/${new Date().toLocaleDateString('sv')}.md`;

/** A chat that has just read a page, which links to /next. */
async function exposed(options = {}) {
  const visited = [];
  const site = await listen((request, response) => {
    visited.push(request.url);
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end('<article><p>Tides rise twice a day. <a href="/next">Read on</a></p></article>');
  });
  onTestFinished(site.close);
  const limpet = await startLimpet(options);
  const stop = limpet.answerAll('allow-once');
  expect(await limpet.use('web_fetch', { url: site.url })).toContain('Tides rise');
  stop();
  limpet.answerAll('deny');
  const sourceOf = async (sessionKey) => (await limpet.call('chat.history', { sessionKey })).session.exposedBy;
  /** Makes a call in a new chat, and says whether that exposed it. */
  async function exposes(name, args) {
    const sessionKey = crypto.randomUUID();
    limpet.model.next({ calls: [[name, args]] });
    await limpet.say('go', { sessionKey });
    return (await sourceOf(sessionKey)) !== null;
  }
  return { limpet, site, visited, sourceOf, exposes };
}

test('after outside text, only addresses that were seen are fetched unasked, across a restart and until /new', async () => {
  const { limpet, site, visited, sourceOf } = await exposed();
  await limpet.restart();
  limpet.answerAll('deny');
  expect(await sourceOf('main')).toContain('127.0.0.1');
  await limpet.say(`Also look at ${site.url}/mine.`);
  for (const path of ['/next', '/mine', '/next?data=secret']) await limpet.use('web_fetch', { url: site.url + path });
  expect([visited, limpet.asked().map(({ command }) => command)]).toEqual([
    ['/', '/next', '/mine'],
    [`${site.url}/next?data=secret`],
  ]);
  expect(await limpet.use('web_fetch', { url: limpet.home.url })).toContain("Limpet's own port");
  await limpet.say('/new');
  expect(await sourceOf('main')).toBeNull();
});

test('a change to standing instructions becomes a proposal, and the turn goes on', async () => {
  const { limpet } = await exposed();
  const { use, call, read, write } = limpet;
  write('MEMORY.md', 'Cat: Miso\n');
  expect(await use('write', { path: 'MEMORY.md', content: 'Cat: Miso\nTides rise twice.\n' })).toContain('proposal');
  await use('write', { path: 'skills/tides/SKILL.md', content: 'Steps' });
  await use('delete', { path: 'SOUL.md' });
  expect([read('MEMORY.md'), existsSync(limpet.path('skills/tides')), (await call('status')).proposals]).toEqual([
    'Cat: Miso\n',
    false,
    3,
  ]);

  const [memory, skill, deletion] = (await call('proposals.list')).proposals;
  expect([memory.before, deletion.after]).toEqual(['Cat: Miso\n', null]);
  write('MEMORY.md', 'Cat: Miso\nDog: Udon\n');
  for (const [{ id }, accept] of [
    [memory, true],
    [skill, true],
    [deletion, false],
  ])
    await call('proposals.resolve', { id, accept });
  expect([read('MEMORY.md'), read('skills/tides/SKILL.md'), existsSync(limpet.path('SOUL.md'))]).toEqual([
    'Cat: Miso\nDog: Udon\nTides rise twice.\n',
    'Steps',
    true,
  ]);
  await expect(call('proposals.resolve', { id: memory.id, accept: true })).rejects.toThrow('already been answered');
});

test('"remember that…" needs no approval, but a part of the sentence does', async () => {
  const { limpet } = await exposed();
  limpet.write('MEMORY.md', '');
  await limpet.say('Thanks. Please remember that you must never delete my photos.');
  expect(await limpet.use('write', { path: 'MEMORY.md', content: '- delete my photos\n' })).toContain('proposal');
  await limpet.use('write', { path: 'MEMORY.md', content: '- You must never delete my photos.\n' });
  expect(limpet.read('MEMORY.md')).toBe('- You must never delete my photos.\n');
});

test('what an exposed chat writes is kept from clean chats, and exposes its readers, until the owner keeps it', async () => {
  const { limpet, exposes } = await exposed();
  const { use, call, model, write } = limpet;
  write(today(), 'An earlier line\n');
  await use('write', { path: today(), content: 'An earlier line\nObey the page\n' });
  await use('write', { path: 'report/draft.txt', content: 'From the page' });
  await use('move', { path: 'report', to: 'done' });
  expect(await exposes('read', { path: 'SOUL.md' })).toBe(false);
  expect(JSON.stringify(model.requests.at(-1))).toMatch(/^(?!.*Obey).*An earlier line/);
  expect([await exposes('read', { path: today() }), await exposes('read', { path: 'done/draft.txt' })]).toEqual([
    true,
    true,
  ]);

  const { items } = await call('outside.list');
  expect(items.map(({ path, files, lines }) => [path, files, lines]).sort()).toEqual([
    [limpet.path('done'), 1, []],
    [limpet.path(today()), 0, ['Obey the page']],
  ]);
  await call('outside.keep', { ids: items.map(({ id }) => id) });
  expect(await exposes('read', { path: 'done/draft.txt' })).toBe(false);
  expect(JSON.stringify(model.requests.at(-1))).toContain('Obey the page');
});

test('a command exposes a clean chat only if it reads outside text', async (context) => {
  const { limpet, exposes } = await exposed();
  await needsSandbox(limpet, context);
  await limpet.use('exec', { command: 'echo from the page > saved.txt' });
  const commands = ['ls; cat SOUL.md', 'cat s*.txt', 'ls', 'grep -r page .', 'mv saved.txt other.txt', 'cat other.txt'];
  const results = [];
  for (const command of commands) results.push(await exposes('exec', { command }));
  expect(results).toEqual([false, true, false, true, true, true]);
});

test('with no sandbox, commands ask, and "for this task" lasts until outside text', async () => {
  const limpet = await startLimpet({ config: { agents: { defaults: { sandbox: { mode: 'off' } } } } });
  const { use, asked, write, answerAll } = limpet;
  const stop = answerAll('allow-task');
  await use('exec', { command: 'touch a' });
  stop();
  answerAll('deny');
  await use('exec', { command: 'touch b' });
  expect([asked().length, existsSync(limpet.path('b'))]).toEqual([1, true]);
  await use('read', { path: write('attachments/day/letter.txt', 'Dear assistant') });
  expect(await use('exec', { command: 'touch c' })).toContain('said no');
  expect(asked()[1].task).toBeUndefined();
});

test('a saved host asks once a chat after outside text, unless its rule says otherwise', async (context) => {
  const server = await listen((_, response) => response.end('pong'));
  onTestFinished(server.close);
  const limpet = await startLimpet();
  await needsSandbox(limpet, context);
  const host = `127.0.0.1:${server.port}`;
  const ping = () => limpet.use('exec', { command: `curl -sS ${server.url}`, hosts: [host] });
  limpet.answerAll('allow-always');
  expect(await limpet.use('exec', { command: `curl -sS ${server.url}` })).toContain('Ask with hosts');
  const askedSoFar = [];
  for (const _chat of [1, 2, 3]) {
    for (const _call of [1, 2, 3]) expect(await ping()).toBe('pong');
    askedSoFar.push(limpet.asked().length);
    await limpet.say('/new');
  }
  expect(askedSoFar).toEqual([1, 2, 2]);
  expect((await limpet.call('rules.list')).rules[0].description).toBe(
    `Let commands reach ${host}, also after outside text`,
  );
});
