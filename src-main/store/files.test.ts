import {
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { rename } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { writeAtomically } from './files.ts';
import { openTranscriptFile } from './transcript-file.ts';

vi.mock('node:fs/promises', async (original) => {
  const real = await original();
  return { ...real, rename: vi.fn(real.rename) };
});

let folder = '';
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'limpet-'));
  return () => rmSync(folder, { recursive: true });
});

const failure = (code) => Object.assign(new Error(code), { code });

test('a rename that a virus scanner blocks is tried again, and a failed one loses nothing', async () => {
  const path = join(folder, 'a');
  rename.mockRejectedValueOnce(failure('EPERM')).mockRejectedValueOnce(failure('EBUSY'));
  await writeAtomically(path, 'first');
  rename.mockRejectedValueOnce(failure('ENOSPC'));
  await expect(writeAtomically(path, 'second')).rejects.toThrow('ENOSPC');
  expect([readFileSync(path, 'utf8'), readdirSync(folder)]).toEqual(['first', ['a']]);
});

test('a linked file stays linked', async () => {
  writeFileSync(join(folder, 'real'), 'old');
  symlinkSync(join(folder, 'real'), join(folder, 'link'));
  await writeAtomically(join(folder, 'link'), 'new');
  expect([lstatSync(join(folder, 'link')).isSymbolicLink(), readFileSync(join(folder, 'real'), 'utf8')]).toEqual([
    true,
    'new',
  ]);
});

test('a transcript cut at any byte opens as it was at some moment, and takes more', () => {
  const path = join(folder, 'chat.jsonl');
  const open = () => openTranscriptFile(path, { id: 'chat', key: 'main' }, (value) => value?.type === 'entry');
  const ids = (file) => file.entries.map(({ id }) => id).join();
  const step = fc.record({ text: fc.string({ unit: 'grapheme' }), back: fc.nat(2) });
  fc.assert(
    fc.property(fc.array(step, { minLength: 1 }), fc.nat(), (steps, cut) => {
      rmSync(path, { force: true });
      const file = open();
      const moments = [''];
      for (const [index, { text, back }] of steps.entries()) {
        file.append({ type: 'entry', id: `e${index}`, parentId: file.entries.at(-1 - back)?.id ?? null, text });
        moments.push(ids(file));
      }
      expect(open().entries).toEqual(file.entries);

      truncateSync(path, cut % readFileSync(path).length);
      const reopened = open();
      expect(moments).toContain(ids(reopened));
      reopened.append({ type: 'entry', id: 'after', parentId: reopened.entries.at(-1)?.id ?? null });
      expect(ids(open())).toBe(ids(reopened));
    }),
  );
});
