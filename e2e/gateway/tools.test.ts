import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PNG, startLimpet } from '../support/limpet.ts';

function pdfOf(pages) {
  const font = '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>';
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${3 + 2 * index} 0 R`).join(' ')}]>>`,
    ...pages.flatMap((text, index) => {
      const drawing = `BT /F 12 Tf 20 100 Td (${text}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]${font}/Contents ${4 + 2 * index} 0 R>>`,
        `<</Length ${drawing.length}>>\nstream\n${drawing}\nendstream`,
      ];
    }),
  ];
  return `%PDF-1.4\n${objects.map((body, index) => `${index + 1} 0 obj\n${body}\nendobj\n`).join('')}trailer\n<</Root 1 0 R>>\n%%EOF`;
}

test('read gives text in parts, folders, images and PDFs, and says why it cannot', async () => {
  // The built program, since the PDF reader is a chunk of its own there.
  const { use, write, path, post } = await startLimpet({ separate: true });
  write('d/notes.txt', '\uFEFFone\r\ntwo\r\nthree\r\n');
  write('d/sub/paper.pdf', pdfOf(['First page', 'Second page']));
  write('broken.pdf', '%PDF-1.4 nonsense');
  write('pixel', PNG);
  write('binary', Buffer.from([1, 0, 2]));
  execFileSync('mkfifo', [path('pipe')]);
  expect(await use('read', { path: 'd/notes.txt' })).toBe('one\ntwo\nthree');
  expect(await use('read', { file_path: 'd/notes.txt', offset: '2', limit: 1, column: null })).toBe(
    'two\n[Lines 2-2 of 3. Continue with offset=3.]',
  );
  expect(await use('read', { path: 'd' })).toBe('notes.txt\nsub/');
  expect(await use('read', { path: 'd/sub/paper.pdf' })).toBe(
    '[Page 1 of 2]\nFirst page\n[Page 2 of 2]\nSecond page\n',
  );
  expect(await use('read', { path: 'd/sub/paper.pdf', limit: 1 })).toMatch(/First page\n\[Continue with offset=2/);
  expect(
    (await (await post('/tools/invoke', { tool: 'read', args: { path: 'pixel' } })).json()).result.content,
  ).toEqual([{ type: 'image', mimeType: 'image/png', data: PNG.toString('base64') }]);
  const reasons = {
    'broken.pdf': 'cannot be opened',
    binary: 'not UTF-8 text',
    pipe: 'not an ordinary file',
    missing: 'There is no file',
  };
  for (const [name, reason] of Object.entries(reasons)) expect(await use('read', { path: name })).toContain(reason);
  expect(await use('read', {})).toMatch(/Wrong arguments for read[\s\S]*path/);
});

test("edit keeps a file's line ends, mark and permissions, and changes all or nothing", async () => {
  const { use, write, read, path } = await startLimpet();
  write('a', '\uFEFFone\r\ntwo\r\ntwo\r\n', { mode: 0o755 });
  expect(
    await use('edit', {
      path: 'a',
      edits: [
        { oldText: 'one', newText: '1' },
        { oldText: 'two', newText: '2' },
      ],
    }),
  ).toContain('matches several places');
  await use('edit', { path: 'a', edits: [{ oldText: 'one\ntwo', newText: '$& 1\n2' }] });
  expect(read('a')).toBe('\uFEFF$& 1\r\n2\r\ntwo\r\n');
  expect(statSync(path('a')).mode & 0o777).toBe(0o755);

  write('mixed', 'a\r\nb\nc\r\n');
  await use('edit', { file_path: 'mixed', old_string: 'b\nc', new_string: 'B' });
  expect(read('mixed')).toBe('a\r\nB\r\n');
  write('locked', 'a', { mode: 0o444 });
  expect(await use('write', { path: 'locked', content: '' })).toContain('read-only');
  write('latin', Buffer.from('caf\xe9', 'latin1'));
  expect(await use('edit', { path: 'latin', oldText: 'c', newText: 'C' })).toContain('not UTF-8');
});

test('a call cut off by the output limit does not run, but the whole ones before it do', async () => {
  const { say, model, path, read } = await startLimpet();
  const calls = [
    ['write', { path: 'whole', content: 'yes' }],
    ['write', '{"path": "cut", "content": "the first hal'],
  ];
  model.next({ calls, finish: 'length' }, 'I will use smaller parts.');
  expect(await say('write two files')).toBe('I will use smaller parts.');
  expect([read('whole'), existsSync(path('cut'))]).toEqual(['yes', false]);
  expect(model.lastText()).toContain('output limit');
  expect(await say('next')).toBe('OK');
});

test('exec gives output and exit code, in UTF-8 even when a character spans two chunks', async () => {
  const { use, answerAll } = await startLimpet({ env: { LANG: 'zh_CN.GBK' } });
  answerAll('allow-once');
  expect(await use('exec', { command: String.raw`printf '\xe4\xb8'; sleep 0.2; printf '\xad\xe6\x96\x87'` })).toBe(
    '中文',
  );
  expect(await use('exec', { command: 'locale charmap' })).toBe('UTF-8');
  expect(await use('exec', { command: String.raw`printf '\e[31mbad\e[0m\n' >&2; exit 3` })).toBe('bad\n[Exit code 3.]');
  expect(await use('exec', { command: 'cat; echo $A', env: { A: 1 } })).toBe('1');
  expect(await use('exec', { command: 'sleep 60', timeoutSeconds: 1 })).toBe('[Stopped after 1 seconds.]');
  expect(await use('exec', { command: 'sleep 2 & echo left running' })).toBe('left running');
  expect(await use('exec', { command: 'ls', workdir: 'nowhere' })).toContain('There is no folder');
});

test('a background command can be followed, typed into with approval, and ended', async () => {
  const { use, answerAll, asked, post } = await startLimpet();
  answerAll('allow-once');
  const started = await use('exec', {
    command: 'while read line; do echo "got $line"; done',
    background: true,
    elevated: true,
  });
  const sessionId = /sessionId (\w+)/.exec(started)[1];
  expect(await use('process', { action: 'submit', sessionId, data: 'hello' })).toMatch(/^got hello\n\[Still running/);
  expect(asked()[1]).toMatchObject({ title: 'Type this into a running command?', command: 'hello\n' });
  expect(await use('process', { action: 'poll', sessionId })).toMatch(/^\[Still running/);
  expect(await use('process', { action: 'log', sessionId })).toBe('got hello\n');
  expect(await use('process', { action: 'list' })).toContain(`${sessionId} (running)`);
  expect(
    (await post('/tools/invoke', { tool: 'process', action: 'kill', args: { sessionId }, sessionKey: 'other' })).status,
  ).toBe(400);
  expect(await use('process', { action: 'kill', sessionId })).toBe('Stopped');
  expect(asked()).toHaveLength(2);
});
