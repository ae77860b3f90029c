import { expect, test } from 'vitest';
import { splitBlocks } from './split-blocks.ts';

test('paragraphs are cut apart, and nothing is lost', () => {
  const text = '# Title\n\nOne\nline\n\n\nTwo';
  expect(splitBlocks(text)).toHaveLength(3);
  expect(splitBlocks(text).join('\n')).toBe(text);
});

test.each([
  ['a code block', '```js\none\n\ntwo\n```'],
  ['a code block that is still open', '~~~\none\n\ntwo'],
  ['a fence inside a longer one', '````md\n```\n\none\n```\n\ntwo\n````'],
  ['a loose list', '1. one\n\n   more\n\n2. two'],
])('%s stays whole', (_name, text) => {
  expect(splitBlocks(text)).toEqual([text]);
});
