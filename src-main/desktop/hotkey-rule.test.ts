import { expect, test } from 'vitest';
import { takesTypingKey } from './hotkey-rule.ts';

test.each(['A', 'Space', 'Shift+Space', 'shift + a', 'Shift'])('%s is needed for typing', (hotkey) => {
  expect(takesTypingKey(hotkey)).toBe(true);
});

test.each(['CommandOrControl+Shift+Space', 'Alt+L', 'F9', 'Shift+F13'])('%s can be a hotkey', (hotkey) => {
  expect(takesTypingKey(hotkey)).toBe(false);
});
