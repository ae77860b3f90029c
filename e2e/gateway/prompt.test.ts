import { existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { defineTool, says } from '../../src-main/tools/tool.ts';
import { startLimpet, withWindow } from '../support/limpet.ts';
import { textOf } from '../support/model-server.ts';

/** What a provider caches, as the bytes that it is sent, left open for more messages. */
const cached = ({ tools, messages }) => JSON.stringify([tools, ...messages]).slice(0, -1);
const system = (request) => request.messages[0].content;

function setClock(time) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(time) });
  onTestFinished(vi.useRealTimers);
}

const rareTools = (count) =>
  Array.from({ length: count }, (_, index) =>
    defineTool({
      name: `gadget_${index}`,
      description: `Works gadget number ${index} of the collection. ${'Much more detail. '.repeat(40)}`,
      input: z.object({ dial: z.number().describe(`The dial of gadget ${index}`).optional() }),
      plan: ({ dial }) => ({ effect: { kind: 'none' }, run: async () => says(`gadget ${index} set to ${dial}`) }),
    }),
  );

test('the first request of a fresh install is small, and holds the workspace', async () => {
  const { say, model } = await startLimpet();
  await say('hi');
  expect(JSON.stringify(model.requests[0]).length).toBeLessThan(7000);
  for (const part of ['<AGENTS.md>', '<SOUL.md>', '<BOOTSTRAP.md>', 'write-a-skill: ', 'Shell: bash'])
    expect(system(model.requests[0])).toContain(part);
  expect(system(model.requests[0])).not.toMatch(/<!--|HEARTBEAT/);
});

test('each request extends the one before, through edits, a new day, tool calls and a restart', async () => {
  setClock('2027-03-01T22:50:00Z');
  const limpet = await startLimpet({ config: { agents: { defaults: { userTimezone: 'Europe/Berlin' } } } });
  const { model, write } = limpet;
  await limpet.say('one');
  expect(model.lastText()).toBe('<now>Mon 2027-03-01 23:50</now>\none');

  vi.setSystemTime('2027-03-01T23:10:00Z');
  write('MEMORY.md', 'The cat is called Miso.');
  write('SOUL.md', 'Speak like a pirate.');
  await limpet.say('two');
  expect(model.lastText()).toMatch(
    /<SOUL.md>\nSpeak like a pirate.[\s\S]*Miso[\s\S]*Tue 2027-03-02 00:10<\/now>\ntwo$/,
  );

  await limpet.use('read', { path: 'SOUL.md' });
  await limpet.restart();
  write('MEMORY.md', 'The cat is called Miso.\nThe dog is called Udon.');
  await limpet.say('three');
  expect(model.lastText()).toContain('<MEMORY.md appended>\nThe dog is called Udon.');
  await limpet.say('four');
  expect(model.lastText()).not.toContain('<updates>');

  expect(model.requests).toHaveLength(6);
  for (const [index, request] of model.requests.slice(1).entries())
    expect(cached(request).startsWith(cached(model.requests[index]))).toBe(true);
});

test("today's and yesterday's notes are given, and older ones are not", async () => {
  setClock('2027-03-01T12:00:00Z');
  const { say, write, model } = await startLimpet({ config: { agents: { defaults: { userTimezone: 'UTC' } } } });
  for (const day of ['2027-03-01', '2027-02-28', '2027-02-27']) write(`memory/${day}.md`, `note of ${day}`);
  await say('hi');
  expect(system(model.requests[0]).match(/note of \S+/g)).toEqual(['note of 2027-02-28', 'note of 2027-03-01']);
});

test('hundreds of tools and skills keep the request small, and are found on demand', async () => {
  const { say, use, write, model, call } = await startLimpet({ tools: rareTools(300) });
  for (let index = 0; index < 300; index++)
    write(
      `skills/craft-${index}/SKILL.md`,
      `---\ndescription: Does craft ${index}. ${'Well. '.repeat(60)}\n---\nsecret steps`,
    );
  await call('skills.status');
  await say('hi');
  const first = JSON.stringify(model.requests[0]);
  expect(first.length).toBeLessThan(14_000);
  expect(first).not.toMatch(/The dial|secret steps/);

  expect(await use('use_tool', { search: 'gadget_299' })).toContain('The dial of gadget 299');
  expect(await use('use_tool', { name: 'gadget_299', args: '{"dial": 3}' })).toBe('gadget 299 set to 3');
  expect(await use('gadget_7', { dial: 1 })).toBe('gadget 7 set to 1');
  expect(await use('gadget_8', '')).toBe('gadget 8 set to undefined');
  expect(await use('gizmo', {})).toContain('There is no tool called gizmo');
  expect(await use('skills_search', { query: 'craft-299' })).toContain(join('craft-299', 'SKILL.md'));
  expect(model.requests.at(-1).tools).toEqual(model.requests[0].tools);
});

test('a skill written during a chat is offered in that chat', async () => {
  const { say, write, model, seen } = await startLimpet();
  await say('hi');
  write('skills/tides/SKILL.md', '---\nname: tides\ndescription: Tide times\n---\nsteps');
  await expect
    .poll(async () => (await say('again')) && JSON.stringify(model.requests.at(-1)))
    .toContain('tides: Tide times');
  expect(seen('skills.changed').length).toBeGreaterThan(0);
});

test('the interview deletes itself without a command, and does not come back', async () => {
  const limpet = await startLimpet();
  await limpet.use('write', { path: 'BOOTSTRAP.md', content: '' });
  await limpet.restart();
  expect(existsSync(limpet.path('BOOTSTRAP.md'))).toBe(false);
  await limpet.say('hi');
  expect(limpet.model.lastText()).toContain('<BOOTSTRAP.md>\n(Now empty or deleted.)');
});

test('workspace files saved by Windows, or in lower case, give the same prompt', async () => {
  const { say, write, path, model } = await startLimpet();
  write('SOUL.md', 'Be brief.\nBe kind.\n');
  await say('hi', { sessionKey: 'a' });
  write('SOUL.md', '\uFEFF\r\nBe brief.\r\nBe kind.\r\n\r\n');
  renameSync(path('SOUL.md'), path('soul.md'));
  await say('hi', { sessionKey: 'b' });
  expect(system(model.requests[1])).toBe(system(model.requests[0]));
});

test('a workspace file that cannot be used is named, and the turn goes on', async () => {
  const { say, write, path, call, home, model } = await startLimpet();
  write('SOUL.md', Buffer.from('\uFEFFBe brief.', 'utf16le'));
  write('MEMORY.md', 'fact\n'.repeat(20_000));
  rmSync(path('USER.md'));
  symlinkSync(home.configPath, path('USER.md'));
  expect(await say('hi')).toBe('OK');
  expect((await call('status')).problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('SOUL.md is not UTF-8'),
    expect.stringContaining('USER.md links to a protected file'),
    expect.stringContaining('MEMORY.md is long'),
  ]);
  expect(system(model.requests[0]).length).toBeLessThan(25_000);
  expect(system(model.requests[0])).not.toContain(home.token);
});

test('a tool result larger than the window is clipped, with a pointer to all of it', async () => {
  const { use, answerAll, model, read, say } = await startLimpet({ config: withWindow(16_000) });
  answerAll('allow-once');
  const result = await use('exec', { command: 'seq 1 300000' });
  expect(result.length).toBeLessThan(10_000);
  expect(result).toMatch(/^1\n2\n[\s\S]*\n300000$/);
  const whole = /characters are in (.*)\]/.exec(result)[1];
  expect(read(whole).split('\n')).toHaveLength(300_000);
  expect(await use('read', { path: whole, offset: 150_000, limit: 1 })).toMatch(/^150000\n/);
  expect(await say('still there?')).toBe('OK');
  expect(model.requests.at(-1).messages.length).toBe(10);
});

test('a message too large for the model becomes a file, and the chat goes on', async () => {
  const limpet = await startLimpet();
  const huge = `Summarise: ${'word '.repeat(1_000_000)}the end`;
  expect(await limpet.say(huge)).toBe('OK');
  const sent = limpet.model.lastText();
  expect(sent).toMatch(/Summarise: [\s\S]*too long for the model[\s\S]*the end/);
  expect(sent.length).toBeLessThan(6000);
  const file = /\[Attached: (.*)\]/.exec(sent)[1];
  expect(limpet.read(file)).toBe(huge);
  expect(await limpet.use('read', { path: file, column: 4_999_000 })).toMatch(/word the end$/);
  await limpet.restart();
  expect(await limpet.say('and now?')).toBe('OK');
});

test('a chat that outgrows the window drops its oldest turns, seldom, and keeps its instructions', async () => {
  const { say, write, model, lines } = await startLimpet({ config: withWindow(12_000) });
  await say('first words');
  write('MEMORY.md', 'The cat is called Miso.');
  for (let turn = 0; turn < 40; turn++) await say(`turn ${turn} ${'x'.repeat(1500)}`);
  const last = JSON.stringify(model.requests.at(-1));
  expect(last).toContain('Miso');
  expect(last).not.toContain('first words');
  for (const request of model.requests)
    expect(JSON.stringify(request).length / 4 + request.max_completion_tokens).toBeLessThan(12_000);
  const rewrites = model.requests
    .slice(1)
    .filter((request, index) => !cached(request).startsWith(cached(model.requests[index])));
  expect(rewrites.length).toBeLessThanOrEqual(5);
  const chat = await lines();
  expect(chat[0]).toBe('user: first words');
  expect(chat.filter((line) => line.includes('has outgrown Mock'))).toHaveLength(1);
});

test('when the server holds less than the settings say, the chat is cut until it fits', async () => {
  const { say, model } = await startLimpet();
  model.otherwise = (body) =>
    JSON.stringify(body).length > 20_000 ? { status: 400, error: 'maximum context length is 5000 tokens' } : 'OK';
  for (let turn = 0; turn < 8; turn++) expect(await say(`turn ${turn} ${'x'.repeat(4000)}`)).toBe('OK');
  await expect(say('y'.repeat(30_000))).rejects.toThrow('more than Mock can hold');
  expect(await say('short')).toBe('OK');
});

test('a small window still leaves room to answer, and a larger model gets the whole chat back', async () => {
  const models = [
    { id: 'mock-1', contextWindow: 4096 },
    { id: 'large', contextWindow: 200_000 },
  ];
  const { say, model } = await startLimpet({ config: { models: { providers: { mock: { models } } } } });
  for (let turn = 0; turn < 6; turn++) await say(`turn ${turn} ${'x'.repeat(1500)}`);
  for (const request of model.requests) expect(request.max_completion_tokens).toBeGreaterThanOrEqual(1024);
  expect(textOf(model.requests.at(-1).messages[1])).not.toContain('turn 0');
  await say('/model mock/large');
  await say('next');
  expect(textOf(model.requests.at(-1).messages[1])).toContain('turn 0');
});

test('a turn of many large writes keeps its task in a small window', async () => {
  const { say, model } = await startLimpet({ config: withWindow(16_000) });
  for (let file = 0; file < 10; file++)
    model.next({ calls: [['write', { path: `part-${file}`, content: 'x'.repeat(8000) }]] });
  expect(await say('write the book')).toBe('OK');
  expect(textOf(model.requests.at(-1).messages[1])).toContain('write the book');
});

test('a linked or explosive skill, and endless comments, do no harm', async () => {
  const { say, write, path, home, model, call } = await startLimpet();
  const levels = Array.from({ length: 12 }, (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level},`.repeat(9)}]`);
  write('skills/bomb/SKILL.md', `---\nl0: &l0 [x]\n${levels.join('\n')}\ndisable-model-invocation: *l12\n---\nBody`);
  write('skills/link/other', '');
  symlinkSync(home.configPath, path('skills/link/SKILL.md'));
  write('MEMORY.md', '<!--\n'.repeat(400_000));
  expect((await call('skills.status')).skills.find(({ name }) => name === 'link').error).toContain('protected');
  await say('hi');
  expect(JSON.stringify(model.requests)).not.toContain(home.token);
});
