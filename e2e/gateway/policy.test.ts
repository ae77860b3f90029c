import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { signIn, startLimpet } from '../support/limpet.ts';

const outside = (command, more = {}) => ({ command, elevated: true, ...more });

test('a command outside the sandbox asks with its exact text, folder and reach; a no runs nothing and a yes runs it once', async () => {
  const { use, answerAll, asked, path, home, call, seen } = await startLimpet();
  const stop = answerAll('deny');
  const command = 'touch made && rm -f ~/old > log';
  expect(await use('exec', outside(command))).toContain('The owner said no');
  expect(existsSync(path('made'))).toBe(false);
  expect(asked()[0]).toMatchObject({ kind: 'command', command, cwd: home.workspace });
  expect(asked()[0].touches.slice(1)).toEqual(['Starts touch, rm', 'Deletes ~/old', 'Writes log', 'Names ~/old']);
  stop();
  answerAll('allow-once');
  await use('exec', outside(command));
  await use('bash', outside(command));
  expect([existsSync(path('made')), asked().length]).toEqual([true, 3]);
  expect(seen('status').map(({ state }) => state)).toEqual(expect.arrayContaining(['working', 'needs-you']));
  await use('read', { path: '../limpet.json' });
  expect(
    (await call('audit.list')).entries.map(({ tool, decision, reason }) => `${tool} ${decision}: ${reason}`),
  ).toEqual([
    expect.stringMatching(/^read refused: .*closed to tools/),
    'exec approved: You allowed it.',
    'exec approved: You allowed it.',
    'exec refused: You said no.',
  ]);
});

test('"Always" for a script covers other arguments, after a restart too, until it changes or is revoked', async () => {
  const limpet = await startLimpet();
  const script = limpet.write('tool.sh', '#!/bin/sh\necho "ran $1"', { mode: 0o755 });
  limpet.answerAll('allow-always');
  await limpet.use('exec', outside('./tool.sh one'));
  await limpet.restart();
  limpet.answerAll('deny');
  expect([await limpet.use('exec', outside('./tool.sh two | tr a-z A-Z')), limpet.asked()]).toEqual(['RAN TWO', []]);
  limpet.write('tool.sh', '#!/bin/sh\necho changed');
  expect(await limpet.use('exec', outside('./tool.sh two'))).toContain('said no');
  limpet.write('tool.sh', '#!/bin/sh\necho "ran $1"');
  const { rules } = await limpet.call('rules.list');
  expect(rules.map(({ description }) => description)).toEqual([`Run the script ${script} until it changes`]);
  await limpet.call('rules.revoke', { id: rules[0].id });
  expect(await limpet.use('exec', outside('./tool.sh two'))).toContain('said no');
});

test('"Always" for sh -c covers the inner program only, and every part of a chain is checked', async () => {
  const { use, answerAll, asked, call } = await startLimpet();
  const stop = answerAll('allow-always');
  await use('exec', outside('sh -c whoami'));
  expect((await call('rules.list')).rules.map(({ description }) => description)).toEqual(['Run “whoami”']);
  stop();
  answerAll('deny');
  for (const command of ['whoami', 'echo "I am $(whoami)" 2>&1', 'timeout 5 whoami | wc -l', '(whoami)'])
    await use('exec', outside(command));
  expect(asked()).toHaveLength(1);
  const wider = [
    'whoami && touch x',
    'sh -c id',
    'echo `id`',
    'unknown-wrapper whoami',
    'whoami "',
    'PATH=. whoami',
    'whoami > SOUL.md',
    'whoami() { id; }; whoami',
    'head ../limpet.json',
  ];
  for (const command of wider) expect(await use('exec', outside(command)), command).toContain('said no');
  expect(await use('exec', outside('whoami', { env: { PATH: '.' } }))).toContain('said no');
  expect(asked().at(-1).detail).toContain('PATH=.');
});

test('"Always" is neither offered nor saved for what could run or send anything', async () => {
  const { use, answerAll, asked, call } = await startLimpet();
  answerAll('allow-always');
  const commands = [
    'sh',
    'node -e 1',
    'xargs ls',
    'flock lock ./tool',
    'git -c a=b status',
    'ls $(echo .)',
    'ls *',
    'ls &',
    'cd /tmp && ls',
    'rm -f x',
    'npm --version',
  ];
  for (const command of commands) await use('exec', outside(command));
  expect(asked().map(({ always }) => always)).toEqual(commands.map(() => undefined));
  expect((await call('rules.list')).rules).toEqual([]);
});

test('a few noes end the turn, also within one batch of calls', async () => {
  const { say, model, answerAll, asked } = await startLimpet();
  answerAll('deny');
  let variant = 0;
  model.otherwise = () => ({ calls: [1, 2].map(() => ['exec', outside(`touch x${variant++}`)]) });
  await expect(say('try')).rejects.toThrow('3 of its requests were not allowed');
  expect([asked().length, model.requests.length]).toEqual([3, 2]);
});

test('with nobody to ask, or no answer in time, it is a no, and the model is told', async () => {
  const limpet = await startLimpet({ scopes: ['operator.write'], config: { approvals: { timeoutSeconds: 0.2 } } });
  expect(await limpet.use('exec', outside('touch made'))).toContain('no Limpet window is open');
  const window = await signIn(limpet.home);
  expect(await limpet.use('exec', outside('touch made'))).toContain('did not answer in time');
  expect(existsSync(limpet.path('made'))).toBe(false);
  expect(await limpet.lines()).toContain('system: Nobody answered a request in time, so that step was not done.');
  const [{ id, decision }] = window.seen('exec.approval.resolved');
  expect(decision).toBe('expired');
  await expect(window.call('exec.approval.resolve', { id, decision: 'allow-once' })).rejects.toThrow('has expired');
  await expect(limpet.call('exec.approval.resolve', { id, decision: 'allow-once' })).rejects.toThrow('missing scope');
  expect(limpet.asked()).toEqual([]);
});

test('files outside the workspace ask, judged by where links lead', async () => {
  const { use, answerAll, asked, write, path, home } = await startLimpet();
  const letter = write(join(home.user, 'docs', 'letter.txt'), 'canary');
  symlinkSync(join(home.user, 'docs'), path('folder-link'));
  symlinkSync(join(home.user, 'docs', 'new.txt'), path('dangling'));
  answerAll('deny');
  for (const way of [letter, '~/docs/letter.txt', '../../docs/letter.txt', 'folder-link/letter.txt'])
    expect(await use('read', { path: way })).toContain('said no');
  expect(new Set(asked().map(({ command }) => command))).toEqual(new Set([letter]));
  expect(await use('write', { path: 'dangling', content: 'new text' })).toContain('said no');
  expect(asked().at(-1)).toMatchObject({
    kind: 'write',
    command: join(home.user, 'docs', 'new.txt'),
    detail: 'new text',
  });
});

test('a grant covers its folder, for reading only unless it was for writing, and never the whole home', async () => {
  const { use, answerAll, asked, write, home } = await startLimpet();
  for (const name of ['docs/a', 'docs/deep/b', 'docs-private/c', 'top', 'other']) write(join(home.user, name), name);
  const stop = answerAll('allow-always');
  await use('read', { path: '~/docs/a' });
  await use('read', { path: '~/top' });
  await use('read', { path: '~' });
  expect(asked()[2].always).toBeUndefined();
  stop();
  answerAll('deny');
  expect([await use('read', { path: '~/docs/deep/b' }), await use('read', { path: '~/top' })]).toEqual([
    'docs/deep/b',
    'top',
  ]);
  for (const path of ['~/docs-private/c', '~/other']) expect(await use('read', { path })).toContain('said no');
  expect(await use('write', { path: '~/docs/a', content: '' })).toContain('said no');
});

test("Limpet's own files and key stores are closed, whatever the owner would answer", async () => {
  const { use, answerAll, asked, write, path, home } = await startLimpet();
  write(join(home.user, '.ssh', 'id_test'), 'canary');
  symlinkSync(home.configPath, path('innocent.txt'));
  answerAll('allow-once');
  for (const way of [
    '../limpet.json',
    'innocent.txt',
    '../state.sqlite',
    '../agents',
    '~/.ssh/id_test',
    '~/.SSH/id_test',
    '/proc/self/environ',
  ]) {
    expect(await use('read', { path: way })).toContain('closed to tools');
    expect(await use('write', { path: way, content: '' })).toContain('closed to tools');
  }
  expect(asked()).toEqual([]);
});

test('a workspace set to the home folder does not open them either', async () => {
  const { use, answerAll, asked } = await startLimpet({ config: { agents: { defaults: { workspace: '~' } } } });
  answerAll('deny');
  for (const path of ['.limpet/limpet.json', '.ssh/id_test'])
    expect(await use('read', { path })).toContain('closed to tools');
  const startUp = [
    '.bashrc',
    '.config/autostart/a.desktop',
    'project/.git/hooks/pre-commit',
    'project/.git',
    'bare/HEAD',
  ];
  for (const path of startUp) expect(await use('write', { path, content: 'x' })).toContain('said no');
  expect(asked().map(({ title, always }) => [title, always])).toEqual(
    startUp.map(() => ['Change a file that can run later?', undefined]),
  );
});

test('a link swapped while the question is open voids the yes', async () => {
  const { use, on, call, path, home } = await startLimpet();
  for (const name of ['shown', 'swapped']) mkdirSync(join(home.user, name));
  symlinkSync(join(home.user, 'shown'), path('link'));
  on('exec.approval.requested', ({ id }) => {
    rmSync(join(home.user, 'shown'), { recursive: true });
    symlinkSync(join(home.user, 'swapped'), join(home.user, 'shown'));
    call('exec.approval.resolve', { id, decision: 'allow-once' });
  });
  expect(await use('write', { path: 'link/a', content: 'x' })).toContain('The path changed');
  expect(existsSync(join(home.user, 'swapped', 'a'))).toBe(false);
});

test('keys reach no command, model request, transcript, event or log', async () => {
  const env = { OPENAI_API_KEY: 'sk-canary-from-the-environment', MY_DB_PASSWORD: 'canary-password' };
  const limpet = await startLimpet({ env });
  limpet.answerAll('allow-once');
  limpet.write('.env', `A=${env.MY_DB_PASSWORD}`);
  expect(await limpet.use('read', { path: '.env', column: 2 })).toBe('=[secret hidden by Limpet]');
  expect(await limpet.use('exec', outside('env'))).toContain('HOME=');
  const shown = await limpet.use('exec', outside('cat ../limpet.json; sleep 0.4'));
  expect(shown).toContain('[secret hidden by Limpet]');
  expect(await limpet.use('write', { path: 'copy', content: shown })).toContain('stands for a secret');
  limpet.model.next({ status: 401, error: 'Bad key sk-made-up-for-tests' });
  await expect(limpet.say('hi')).rejects.toThrow('did not accept your key');
  await limpet.stop();
  const files = [...limpet.transcriptPaths(), join(limpet.home.home, 'logs', 'limpet.log')].map((file) =>
    readFileSync(file, 'utf8'),
  );
  expect(JSON.stringify([limpet.model.requests, limpet.frames, files])).not.toMatch(
    /canary|sk-made-up-for-tests|a-long-test-token/,
  );
});
