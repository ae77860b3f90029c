import { expect, test } from 'vitest';
import { externalLink } from './addresses.ts';

test.each(['https://example.com/a?b#c', 'http://localhost:3000/', 'mailto:ada@example.com'])('opens %s', (link) => {
  expect(externalLink(link)).toBe(link);
});

test.each([
  'file:///tmp/a',
  'javascript:1',
  'smb://host/share',
  'ms-settings:',
  'limpet://app/',
  ' FILE:///a',
  '/a',
  '',
])('does not open "%s"', (link) => expect(externalLink(link)).toBeUndefined());
