import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startLimpet } from '../support/limpet.ts';

test("a save never hides the assistant's edit or another editor's", async () => {
  const { call, use, path, read, write, seen } = await startLimpet();
  const soul = path('SOUL.md');
  const opened = await call('files.read', { path: soul });
  await use('write', { path: 'SOUL.md', content: 'By the assistant' });
  await expect.poll(() => seen('files.changed')).toContainEqual({ path: soul });
  const refused = await call('files.write', { path: soul, content: 'Mine', version: opened.version });
  expect([refused.saved, refused.file.content, read(soul)]).toEqual([false, 'By the assistant', 'By the assistant']);

  const before = seen('files.changed').length;
  write(soul, '\uFEFFFrom\r\nNotepad');
  await expect.poll(() => seen('files.changed').length).toBeGreaterThan(before);
  const { content, version } = await call('files.read', { path: soul });
  expect(content).toBe('From\nNotepad');
  const [first, second] = await Promise.all(
    ['A\nB', 'C'].map((text) => call('files.write', { path: soul, content: text, version })),
  );
  expect([first.saved, second.saved, read(soul)]).toEqual([true, false, '\uFEFFA\r\nB']);
});

test('the editor opens only what it lists', async () => {
  const { call, home, path } = await startLimpet();
  await expect(call('files.read', { path: home.configPath })).rejects.toThrow('Only workspace files and skills');
  rmSync(path('USER.md'));
  expect(await call('files.read', { path: path('USER.md') })).toEqual({ content: '', version: null, readOnly: false });
  symlinkSync(home.configPath, path('USER.md'));
  await expect(call('files.read', { path: path('USER.md') })).rejects.toThrow('Only workspace files and skills');
  const { filePath } = (await call('skills.status')).skills.find(({ source }) => source === 'bundled');
  const { version } = await call('files.read', { path: filePath });
  await expect(call('files.write', { path: filePath, content: '', version })).rejects.toThrow('comes with Limpet');
});

test('every skill is listed: made, shadowed, unmet and broken ones', async () => {
  const { call, write, home, say, use, model } = await startLimpet();
  await call('skills.create', { name: 'tides', description: 'When: high "water"' });
  await expect(call('skills.create', { name: 'tides', description: 'Again' })).rejects.toThrow('already');
  write(join(home.home, 'skills/tides/SKILL.md'), 'Older tides.');
  const shared = write(join(home.home, 'skills/group/knots/skill.md'), '# Knots\n\nTie them.');
  write(
    'skills/needy/SKILL.md',
    '---\ndescription: Needs\nmetadata: {"clawdbot": {"requires": {"bins": ["no-such-program"]},},}\n---',
  );
  write('skills/void/SKILL.md', '');
  const { skills } = await call('skills.status');
  expect(skills.map(({ name, description, error }) => [name, error ?? description])).toEqual([
    ['needy', 'Install no-such-program to use it.'],
    ['tides', 'When: high "water"'],
    ['void', expect.stringContaining('no description')],
    ['knots', 'Tie them.'],
    ['tides', expect.stringContaining('same name comes first')],
    ['write-a-skill', expect.any(String)],
  ]);
  await say('hi');
  expect(model.requests[0].messages[0].content.match(/^(needy|tides|void|knots):/gm)).toEqual(['tides:', 'knots:']);
  expect(await use('read', { path: shared })).toContain('Tie them.');
  expect(readdirSync(join(home.workspace, 'skills', 'tides'))).toEqual(['SKILL.md']);
});
