import * as fs from 'node:fs';
import { rename } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { realPath } from '../policy/places.ts';
import { arrangeTools } from './arrange.ts';
import { findTools } from './find.ts';
import type { Args, Tool, ToolContext } from './tool.ts';

vi.mock('node:fs/promises', async (original) => {
  const real = await original<{ rename: typeof rename }>();
  return { ...real, rename: vi.fn(real.rename) };
});

let folder = '';
beforeEach(() => {
  folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'limpet-')));
  return () => fs.rmSync(folder, { recursive: true });
});

const onUnix = test.skipIf(process.platform === 'win32');
const at = (name: string) => resolve(folder, name);
const locate = (name: string) => realPath(at(name));
const tools = [
  ...findTools(
    locate,
    (path) => basename(path) === 'keys',
    (text) => text.replaceAll('hunter2', '***'),
  ),
  ...arrangeTools(locate, (_, path) => path),
];
const context = { maxBytes: 20_000, signal: new AbortController().signal } as ToolContext;
const plan = (name: string, args: Args) => (tools.find((tool) => tool.name === name) as Tool).plan(args);
const call = async (name: string, args: Args) =>
  ((await plan(name, args).run(context)).content[0] as { text: string }).text;
const names = async (args: Args) => (await call('list', args)).split('\n').map((line) => line.split('\t')[0]);
function put(name: string, content = name) {
  fs.mkdirSync(dirname(at(name)), { recursive: true });
  fs.writeFileSync(at(name), content);
}

test("each tool's line in the prompt shows its parameters", () => {
  for (const { name, description, common } of tools) {
    expect(description.split('. ')[0]).toMatch(new RegExp(`^(?=.{1,139}$).*${name}\\(path.*\\)$`));
    expect(common).toBeUndefined();
  }
});

test('list gives sizes and dates, by depth or pattern', async () => {
  for (const name of ['a.txt', 'in/b.PDF', 'in/deep/c.pdf', 'keys/d.pdf', 'node_modules/e.pdf']) put(name);
  fs.utimesSync(at('a.txt'), 0, new Date(2024, 2, 5, 9, 30));
  expect(await call('list', { path: 'a.txt' })).toBe('a.txt\t5 bytes\t2024-03-05 09:30');
  expect(await names({})).toEqual(['a.txt', 'in/']);
  expect(await names({ depth: '2' })).toEqual(['a.txt', 'in/', 'in/b.PDF', 'in/deep/']);
  expect(await names({ pattern: '*.pdf' })).toEqual(['in/b.PDF', 'in/deep/c.pdf']);
  expect(await names({ pattern: 'in/*.{pdf,txt}' })).toEqual(['in/b.PDF']);
  await expect(call('list', { path: 'keys' })).rejects.toThrow('There is nothing at');
});

test('search shows lines and names the files that they came from', async () => {
  put('a.md', 'one\r\nRent (May)\r\nkey hunter2');
  put('in/b.txt', `${'x'.repeat(5000)}rent 12${'y'.repeat(5000)}`);
  for (const name of ['keys/c', 'node_modules/d', '.git/e']) put(name, 'rent');
  put('binary', 'rent\0');
  put('large', 'rent'.repeat(600_000));
  expect((await plan('search', { text: 'rent' }).run(context)).readFiles).toEqual([at('a.md'), at('in/b.txt')]);
  expect(await call('search', { text: 't (m', glob: '*.md' })).toBe('a.md:2: Rent (May)');
  expect(await call('search', { text: 'rent \\d', regex: true })).toMatch(
    /^in\/b.txt:1: …x{100}rent 12y{193}…\n.*not searched: 1/,
  );
  expect(await call('search', { path: 'a.md', text: 'hunt' })).toBe('Nothing matches.');
  expect(() => plan('search', { text: '(', regex: true })).toThrow('Invalid regular expression');
});

test('results are bounded, and a catastrophic pattern is stopped', async () => {
  put('many', 'line\n'.repeat(500));
  put('a'.repeat(100), `${'a'.repeat(100)}!`);
  expect(await call('search', { text: 'line' })).toMatch(/many:200: line\n\[There are more than these 200/);
  await expect(call('search', { text: '(a+)+$', regex: true })).rejects.toThrow('takes too long');
  await expect(call('list', { pattern: `${'*a'.repeat(20)}b` })).rejects.toThrow('takes too long');
});

onUnix('links are listed, moved and deleted, and never followed', async () => {
  put('outside/a', 'canary');
  fs.mkdirSync(at('in'));
  fs.symlinkSync(at('outside'), at('in/folder'));
  fs.symlinkSync(at('outside/a'), at('in/file'));
  expect(await names({ path: 'in', depth: 5 })).toEqual(['file', 'folder']);
  expect(await call('search', { path: 'in', text: 'canary' })).toBe('Nothing matches.');
  expect(plan('delete', { path: 'in/folder/a' }).effect).toEqual({ kind: 'delete', path: at('outside/a') });
  await call('move', { path: 'in/file', to: 'moved' });
  await call('delete', { path: 'in/folder/' });
  expect([fs.readlinkSync(at('moved')), fs.readdirSync(at('outside'))]).toEqual([at('outside/a'), ['a']]);

  const planned = plan('delete', { path: 'in/a' });
  fs.rmdirSync(at('in'));
  fs.symlinkSync(at('outside'), at('in'));
  await expect(planned.run(context)).rejects.toThrow('has changed');
});

test('move goes into folders, makes them, and overwrites nothing', async () => {
  for (const name of ['a', 'b', 'in/b']) put(name);
  expect(plan('move', { path: 'a', to: 'in' }).effect).toEqual({ kind: 'move', path: at('a'), to: at('in/a') });
  await call('move', { path: 'a', to: 'new/er/' });
  expect(fs.readFileSync(at('new/er/a'), 'utf8')).toBe('a');
  await expect(call('move', { path: 'b', to: 'in' })).rejects.toThrow('already exists');
  await expect(call('move', { path: 'in', to: 'in/x/y' })).rejects.toThrow('into itself');
  await expect(call('move', { path: 'a', to: 'c' })).rejects.toThrow('There is nothing at');
  await call('delete', { path: 'new' });
  expect(await names({ depth: 9 })).toEqual(['b', 'in/', 'in/b']);
});

onUnix('a move to another disk keeps dates and links', async () => {
  put('from/a');
  fs.utimesSync(at('from/a'), 1000, 1000);
  fs.symlinkSync('a', at('from/link'));
  vi.mocked(rename).mockRejectedValueOnce(Object.assign(new Error('EXDEV'), { code: 'EXDEV' }));
  await call('move', { path: 'from', to: 'to' });
  expect(fs.readdirSync(folder)).toEqual(['to']);
  expect([fs.statSync(at('to/a')).mtimeMs, fs.readlinkSync(at('to/link'))]).toEqual([1_000_000, 'a']);
});
