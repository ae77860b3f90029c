import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffLines } from './diff-lines.ts';

const drawn = (before: string, after: string) => diffLines(before, after).map(({ kind, text }) => `${kind} ${text}`);
const numbered = (count: number, mark = '') => Array.from({ length: count }, (_, index) => `${mark}${index + 1}`);

test('a change comes with three lines around it, and says where it is', () => {
  const before = numbered(20).join('\r\n');
  expect(drawn(before, before.replace('10', 'ten'))).toEqual([
    'gap From line 7',
    ...['same 7', 'same 8', 'same 9', 'removed 10', 'added ten', 'same 11', 'same 12', 'same 13'],
  ]);
});

test('a line added after one without a newline is the only change', () => {
  expect(drawn('a', 'a\nb')).toEqual(['same a', 'added b']);
  expect(drawn('a\n', '')).toEqual(['removed a']);
});

test('texts with nothing in common are given whole', () => {
  const [before, after] = [numbered(900, 'a'), numbered(900, 'b')];
  expect(diffLines(before.join('\n'), after.join('\n')).map(({ text }) => text)).toEqual([...before, ...after]);
});

test('every new line is shown as added', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', '+c', '-d', '\\ e', ' '), { maxLength: 30 });
  const property = fc.property(lines, lines, (before, after) => {
    const added = diffLines(before.join('\n'), after.join('\n')).filter(({ kind }) => kind === 'added');
    expect(added.map(({ text }) => text)).toEqual(expect.arrayContaining(after.filter((it) => !before.includes(it))));
  });
  fc.assert(property, { seed: 1 });
});
