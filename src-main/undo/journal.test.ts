import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import type { Journal } from './contract.ts';
import { openJournal } from './journal.ts';

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  return { ...real, openSync: vi.fn(real.openSync), readdirSync: vi.fn(real.readdirSync) };
});

const MB = 1024 * 1024;
const onUnix = test.skipIf(process.platform === 'win32');
let base = '';
let work = '';
let journal: Journal;
let maxBytes = 0;

const open = () =>
  openJournal({ folder: join(base, 'undo'), maxBytes: () => maxBytes, isHidden: (path) => basename(path) === 'keys' });

async function restart() {
  await journal.close();
  journal = open();
}

beforeEach(() => {
  base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'limpet-')));
  work = join(base, 'work');
  fs.mkdirSync(work);
  maxBytes = 100 * MB;
  journal = open();
  return async () => {
    await journal.close();
    fs.rmSync(base, { recursive: true });
  };
});

const at = (name: string) => join(work, name);
const text = (name: string) => fs.readFileSync(at(name), 'utf8');
const remove = (name: string) => fs.rmSync(at(name), { recursive: true });
function put(name: string, content: string | Buffer = name) {
  fs.mkdirSync(dirname(at(name)), { recursive: true });
  fs.writeFileSync(at(name), content);
}
const write = (turn: string, name: string, content: string | Buffer) =>
  journal.track(turn, [at(name)], async () => put(name, content));
async function command(turn: string, run: () => unknown, folders = [work]) {
  await journal.beforeCommand(turn, folders);
  await run();
  return journal.afterCommand(turn, folders);
}
const listed = async (turn: string) =>
  (await journal.changes(turn)).files.map(
    ({ path, kind, undoable }) =>
      `${kind} ${relative(work, path).replaceAll('\\', '/')}${undoable ? '' : ' (no undo)'}`,
  );
const versionsOf = async (name: string) =>
  Promise.all(
    (await journal.history(at(name))).map(async ({ id, by }) => `${by}: ${await journal.version(at(name), id)}`),
  );
function tree(path = work): unknown {
  const info = fs.lstatSync(path);
  if (info.isSymbolicLink()) return { link: fs.readlinkSync(path) };
  if (!info.isDirectory()) return [info.mode, fs.readFileSync(path, 'latin1')];
  return [info.mode, Object.fromEntries(fs.readdirSync(path).map((name) => [name, tree(join(path, name))]))];
}
const sizeOf = (path: string): number =>
  fs.statSync(path).isDirectory()
    ? fs.readdirSync(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0)
    : fs.statSync(path).size;

test('a turn that touches nothing opens nothing', () => {
  expect(journal.hasChanges('t')).toBe(false);
  expect(fs.existsSync(join(base, 'undo'))).toBe(false);
});

test('a command is shown and undone after a restart, and the undo is in the history', async () => {
  for (const name of ['a', 'old/b']) put(name);
  fs.mkdirSync(at('empty'));
  const start = tree();
  const changes = await command('t', () => {
    put('a', 'new');
    put('new/c');
    remove('old');
    remove('empty');
  });
  expect(
    Object.fromEntries(await Promise.all(changes.map(async (c) => [c.path, `${c.kind} ${await c.before()}`]))),
  ).toEqual({
    [at('a')]: 'changed a',
    [at('new/c')]: 'added undefined',
    [at('old/b')]: 'deleted old/b',
  });
  await restart();
  expect(journal.hasChanges('t')).toBe(true);
  expect(await listed('t')).toEqual(['changed a', 'deleted empty', 'added new/c', 'deleted old/b']);
  expect(await journal.diff('t', at('a'))).toEqual({ before: 'a', after: 'new', binary: false });
  expect(await journal.undo('t')).toEqual({ conflicts: [] });
  expect(tree()).toEqual(start);
  expect((await journal.changes('t')).state).toBe('undone');
  expect(await versionsOf('a')).toEqual(['owner: a', 'assistant: new', 'owner: a']);
});

onUnix('any operations, then undo, give back the tree', { timeout: 60_000 }, async () => {
  const name = fc.array(fc.constantFrom('a', 'b', 'é c'), { minLength: 1, maxLength: 3 }).map((all) => all.join('/'));
  const kind = fc.constantFrom('write', 'write', 'large', 'folder', 'delete', 'move', 'link', 'chmod');
  const operation = fc.record({ kind, path: name, to: name, content: fc.string(), byTool: fc.boolean() });
  type Operation = typeof operation extends fc.Arbitrary<infer T> ? T : never;
  const hasNoLink = (path: string): boolean =>
    path === work || (hasNoLink(dirname(path)) && !attempt(() => fs.lstatSync(path).isSymbolicLink()));
  function attempt(action: () => unknown) {
    try {
      return action();
    } catch {}
  }
  const apply = ({ kind, path, to, content }: Operation) =>
    attempt(() => {
      if (kind === 'delete') remove(path);
      else if (kind === 'move') fs.renameSync(at(path), at(to));
      else if (kind === 'link') fs.symlinkSync(at(to), at(path));
      else if (kind === 'folder') fs.mkdirSync(at(path), { recursive: true });
      else if (kind === 'chmod') fs.chmodSync(at(path), 0o700 + content.length);
      else put(path, kind === 'large' ? content.padEnd(70_000) : content);
    });
  let run = 0;
  const turns = fc.array(fc.array(operation, { maxLength: 8 }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(fc.array(operation, { minLength: 5, maxLength: 15 }), turns, async (setup, turns) => {
      work = join(base, `run${++run}`);
      fs.mkdirSync(work);
      setup.forEach(apply);
      const earlier: [string, unknown][] = [];
      for (const [index, operations] of turns.entries()) {
        const turn = `${run}.${index}`;
        earlier.unshift([turn, tree()]);
        for (const each of operations) {
          const paths = [at(each.path), at(each.to)];
          if (each.byTool && paths.every(hasNoLink)) await journal.track(turn, paths, async () => apply(each));
          else await command(turn, () => apply(each));
        }
      }
      for (const [turn, expected] of earlier) {
        expect(await journal.undo(turn)).toEqual({ conflicts: [] });
        expect(tree()).toEqual(expected);
      }
    }),
    { seed: 7, numRuns: 60 },
  );
});

test.each([
  ['keep', 'mine'],
  ['overwrite', 'a'],
] as const)('a later edit stops the undo until the owner says %s', async (later, expected) => {
  put('a');
  await command('t', () => [put('a', 'new'), put('new/b')]);
  put('a', 'mine');
  put('new/mine');
  const edited = tree();
  expect(await journal.undo('t')).toEqual({ conflicts: [at('a')] });
  expect(tree()).toEqual(edited);
  await journal.undo('t', later);
  expect([text('a'), fs.readdirSync(at('new'))]).toEqual([expected, ['mine']]);
  expect(await versionsOf('a')).toContain('owner: mine');
});

test('a hand edit in the middle of a turn is not undone unasked', async () => {
  await write('t', 'a', 'one');
  put('a', 'mine');
  await write('t', 'a', 'mine, and more');
  await command('t', () => {});
  await sleep(30);
  put('b');
  await sleep(50);
  await command('t', () => {});
  expect(await journal.undo('t')).toEqual({ conflicts: [at('a'), at('b')] });
});

test('every version survives overwrites, two writers and a hand edit', async () => {
  put('MEMORY.md', 'first');
  await Promise.all([write('t1', 'MEMORY.md', 'one'), write('t2', 'MEMORY.md', 'two')]);
  put('MEMORY.md', 'by hand');
  await write('t3', 'MEMORY.md', 'three');
  await journal.keepVersion(at('MEMORY.md'));
  put('MEMORY.md', 'saved');
  await journal.keepVersion(at('MEMORY.md'));
  expect((await versionsOf('MEMORY.md')).reverse().join('; ')).toBe(
    'owner: first; assistant: one; assistant: two; owner: by hand; assistant: three; owner: saved',
  );
  await expect(journal.version(at('other'), '1')).rejects.toThrow('no longer kept');
});

test("another turn's write is not charged to a command, nor does it hide the command's", async () => {
  const changes = await command('runs', async () => {
    put('both', 'command');
    await write('writes', 'both', 'tool');
    await write('writes', 'deep/er/note', 'tool');
    await write('writes', 'node_modules/x/patch', 'tool');
  });
  expect(changes.map(({ path }) => path)).toEqual([at('both')]);
  expect(await listed('runs')).toEqual(['added both']);
  expect(await journal.diff('writes', at('both'))).toMatchObject({ before: 'command', after: 'tool' });
  await journal.undo('writes');
  expect([text('both'), fs.existsSync(at('deep'))]).toEqual(['command', false]);
});

test('what either of two commands may have done is told to both, and asks before it is undone', async () => {
  expect(await command('outer', () => command('inner', () => put('a')))).toMatchObject([{ path: at('a') }]);
  expect(await journal.undo('inner')).toEqual({ conflicts: [at('a')] });
});

test('a folder may lie inside another, even behind a hidden one', async () => {
  for (const name of ['in/a', 'keys/in/b', 'keys/secret']) put(name);
  const run = () => ['in/a', 'keys/in/b', 'keys/secret'].map((name) => put(name, 'new'));
  expect(await command('t', run, [at('in'), work, at('keys/in')])).toHaveLength(2);
  expect(await listed('t')).toEqual(['changed in/a', 'changed keys/in/b']);
  expect(vi.mocked(fs.openSync).mock.calls.flat()).not.toContain(at('keys/secret'));
});

test('an edit that keeps size and date is seen, and unchanged files are not read again', async () => {
  for (const name of ['a', 'b']) put(name);
  fs.utimesSync(at('a'), 1000, 1000);
  await sleep(50);
  await command('first', () => {});
  await restart();
  vi.mocked(fs.openSync).mockClear();
  await command('t', () => [put('a', 'z'), fs.utimesSync(at('a'), 1000, 1000)]);
  expect(await listed('t')).toEqual(['changed a']);
  expect(vi.mocked(fs.openSync).mock.calls.map(([path]) => path)).toEqual([at('a')]);
  expect(journal.hasChanges('first')).toBe(false);
});

onUnix('undo writes through no link, and waits for no pipe', async () => {
  for (const name of ['docs/a', 'later/a', 'file', 'pipe', '../outside/a']) put(name);
  const [start, outside] = [tree(), tree(at('../outside'))];
  await command('t', () => {
    for (const name of ['docs', 'file', 'pipe', 'later/a']) remove(name);
    fs.symlinkSync(at('../outside'), at('docs'));
    fs.symlinkSync(at('../outside/a'), at('file'));
    execFileSync('mkfifo', [at('pipe'), at('new-pipe')]);
  });
  remove('later');
  fs.symlinkSync(at('../outside'), at('later'));
  expect(await journal.undo('t')).toEqual({ conflicts: [at('later/a')] });
  await journal.undo('t', 'overwrite');
  expect([tree(), tree(at('../outside'))]).toEqual([start, outside]);
});

test('a repository is kept whole, and listed as one line with its hooks', async () => {
  for (const name of ['p/a', 'p/.git/config', 'p/.git/refs/heads/node_modules/x']) put(name);
  const start = tree();
  const changes = await command('t1', () => ['p/.git/hooks/pre-commit', 'p/.git/objects/1'].map((name) => put(name)));
  expect(changes.map(({ path }) => path)).toContain(at('p/.git/hooks/pre-commit'));
  expect(await listed('t1')).toEqual(['added p/.git/hooks/pre-commit', 'changed p/.git']);
  await journal.track('t2', [at('p')], async () => remove('p'));
  expect(await listed('t2')).toEqual(['deleted p/a', 'deleted p/.git']);
  await journal.undo('t2');
  await journal.undo('t1');
  expect(tree()).toEqual(start);
});

test('dependency folders are skipped, but not work with a like name', async () => {
  const skipped = ['node_modules/a', '.overflow/a', 'venv/pyvenv.cfg'];
  await command('install', () => skipped.map((name) => put(name)));
  expect(journal.hasChanges('install')).toBe(false);
  await command('t', () => ['build/a', 'env/a', 'target/a'].map((name) => put(name)));
  expect(await listed('t')).toEqual(['added build/a', 'added env/a', 'added target/a']);
});

test('a file too large to keep is never destroyed by a tool or an undo, and can be moved back', async () => {
  maxBytes = 2 * MB;
  for (const name of ['p/film', 'other']) put(name, Buffer.alloc(MB));
  put('p/node_modules/a');
  const start = tree();
  await expect(write('t', 'p/film', '')).rejects.toThrow('too large');
  await journal.track('move', [at('p'), at('q')], async () => fs.renameSync(at('p'), at('q')), { moves: true });
  expect(await listed('move')).toEqual(['deleted p/film', 'added q/film']);
  await journal.undo('move');
  expect(tree()).toEqual(start);
  await command('t', () => [put('download', Buffer.alloc(MB + 1)), remove('other')]);
  expect(await listed('t')).toEqual(['added download (no undo)', 'deleted other (no undo)']);
  expect(await journal.diff('t', at('other'))).toEqual({ before: null, after: null, binary: true });
  await journal.undo('t');
  expect(fs.existsSync(at('download'))).toBe(true);
});

test('a folder past the limits is uncovered, and not counted again', async () => {
  maxBytes = 2 * MB;
  for (const name of 'abcd') put(`big/${name}`, Buffer.alloc(400_000, name));
  put('small/a');
  expect([await journal.canCover(at('big')), await journal.canCover(at('small'))]).toEqual([false, true]);
  await command('t1', () => remove('small/a'), [work, at('small')]);
  expect(await journal.changes('t1')).toMatchObject({ count: 1, uncovered: [work] });
  vi.mocked(fs.readdirSync).mockClear();
  await command('t2', () => {});
  expect([await journal.canCover(work), await journal.canCover(at('small'))]).toEqual([false, true]);
  expect(fs.readdirSync).not.toHaveBeenCalled();
  await expect(journal.track('t', [at('big')], async () => remove('big'))).rejects.toThrow('too large');
});

test('a file that was moved out of an uncovered folder is not removed unasked', async () => {
  maxBytes = 2 * MB;
  for (const name of 'abcd') put(`big/${name}`, Buffer.alloc(400_000, name));
  put('small/kept');
  fs.utimesSync(at('big/a'), 1000, 1000);
  const run = () => [fs.renameSync(at('big/a'), at('small/a')), put('small/new')];
  await command('t', run, [at('big'), at('small')]);
  expect(await journal.undo('t')).toEqual({ conflicts: [at('small/a')] });
});

test('the oldest turns, versions and snapshots go when the space is full', async () => {
  maxBytes = 2 * MB;
  for (let turn = 0; turn < 20; turn++) {
    put(`${turn}/a`, Buffer.alloc(200_000, `${turn} `));
    await command(`t${turn}`, () => put(`${turn}/a`, Buffer.alloc(200_000, `new ${turn}`)), [at(`${turn}`)]);
    expect(sizeOf(join(base, 'undo'))).toBeLessThanOrEqual(maxBytes);
  }
  expect((await journal.changes('t0')).state).toBe('expired');
  await expect(journal.undo('t0')).rejects.toThrow('too old');
  expect(await journal.history(at('0/a'))).toEqual([]);
  await journal.undo('t19');
  expect(text('19/a')).toMatch(/^19 19/);
});

test('what a command did before a crash can be undone', async () => {
  put('a');
  await journal.beforeCommand('t', [work]);
  remove('a');
  await restart();
  expect(journal.hasChanges('t')).toBe(true);
  expect(await listed('t')).toEqual(['deleted a']);
  await journal.undo('t');
  expect(text('a')).toBe('a');
});

test('a journal from a newer version is refused', async () => {
  await write('t', 'a', 'one');
  await restart();
  new Sqlite(join(base, 'undo/journal.sqlite')).exec('PRAGMA user_version = 99').close();
  await expect(journal.changes('t')).rejects.toThrow('a newer Limpet');
});
