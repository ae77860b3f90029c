import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { needsSandbox, startLimpet } from '../support/limpet.ts';

const cardsIn = async ({ call }) =>
  (await call('chat.history', { sessionKey: 'main' })).messages.flatMap(({ content }) =>
    content.filter(({ type }) => type === 'changes'),
  );

test('one undo takes back the tools and commands of a turn, after a restart, but asks about a later edit', async (context) => {
  const limpet = await startLimpet();
  await needsSandbox(limpet, context);
  const { write, read, path, model } = limpet;
  for (const name of ['photos/a', 'photos/b', 'list']) write(name, name);
  await limpet.say('nothing to change');
  model.next({
    calls: [
      ['exec', { command: 'rm -r photos; echo new > made' }],
      ['edit', { path: 'list', oldText: 'list', newText: 'edited' }],
    ],
  });
  await limpet.say('tidy up');
  await limpet.restart();
  const [{ turnId }, ...others] = await cardsIn(limpet);
  const { files } = await limpet.call('changes.get', { turnId });
  expect([others, files.map((file) => `${file.kind} ${file.path}`)]).toEqual([
    [],
    expect.arrayContaining([`deleted ${path('photos/a')}`, `added ${path('made')}`, `changed ${path('list')}`]),
  ]);
  expect(await limpet.call('changes.diff', { turnId, path: path('list') })).toEqual({
    before: 'list',
    after: 'edited',
    binary: false,
  });

  write('list', 'mine');
  expect([await limpet.call('changes.undo', { turnId }), existsSync(path('made'))]).toEqual([
    { conflicts: [path('list')] },
    true,
  ]);
  await limpet.call('changes.undo', { turnId, later: 'keep' });
  expect([read('photos/b'), read('list'), existsSync(path('made'))]).toEqual(['photos/b', 'mine', false]);
});

test('whole-file saves of memory by two chats and a hand edit keep every entry, and each version can be restored', async () => {
  const { post, write, read, call, path } = await startLimpet();
  const save = (sessionKey, content) =>
    post('/tools/invoke', { tool: 'write', sessionKey, args: { path: 'MEMORY.md', content } });
  write('MEMORY.md', '- first\n');
  await Promise.all([save('a', '- first\n- from a\n'), save('b', '- first\n- from b\n')]);
  write('MEMORY.md', `${read('MEMORY.md')}- by hand\n`);
  await save('a', '- only this\n');
  expect(read('MEMORY.md').trim().split('\n').sort()).toEqual([
    '- by hand',
    '- first',
    '- from a',
    '- from b',
    '- only this',
  ]);
  const { versions } = await call('files.history', { path: path('MEMORY.md') });
  const texts = await Promise.all(
    versions.map(async ({ id }) => (await call('files.version', { path: path('MEMORY.md'), id })).content),
  );
  expect([texts.at(-1), texts[1].endsWith('- by hand\n'), texts.length]).toEqual(['- first\n', true, 5]);
});

test('stop ends everything that a command started in the sandbox', async (context) => {
  const limpet = await startLimpet();
  await needsSandbox(limpet, context);
  limpet.model.next({
    calls: [['exec', { command: `setsid sh -c 'trap "" TERM; while :; do echo >> beats; sleep 0.02; done' & wait` }]],
  });
  const run = await limpet.send('work');
  await expect.poll(() => limpet.read('beats').length).toBeGreaterThan(1);
  await limpet.say('/stop');
  await limpet.ended(run);
  const beats = limpet.read('beats');
  await limpet.use('exec', { command: 'sleep 0.3' });
  expect(limpet.read('beats')).toBe(beats);
});

test('a folder too large to keep says so, when it is granted or has grown', async (context) => {
  const limpet = await startLimpet({ config: { undo: { maxMegabytes: 10 } } });
  await needsSandbox(limpet, context);
  const videos = `${limpet.home.user}/Videos`;
  for (const folder of [videos, 'big'])
    for (const name of 'abcd') limpet.write(`${folder}/${name}`, name.repeat(2_000_000));
  limpet.answerAll('allow-once');
  await limpet.use('exec', { command: 'true', writeFolders: [videos] });
  expect(limpet.asked()[0].touches).toContainEqual(expect.stringContaining('No undo'));
  expect((await limpet.call('status')).problems).toEqual([expect.objectContaining({ key: 'undo.maxMegabytes' })]);
});
