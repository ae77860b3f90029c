import { globalShortcut } from 'electron';
import type { Problem } from '../protocol/shapes.ts';
import { takesTypingKey } from './hotkey-rule.ts';

/** Returns a function that makes its argument the one global hotkey, or says why it cannot be. '' is none. */
export function createHotkey(onPress: () => void): (hotkey: string) => Problem[] {
  let held = '';
  return (hotkey) => {
    if (hotkey === held) return [];
    if (held) globalShortcut.unregister(held);
    held = '';
    if (!hotkey) return [];

    const problem = (why: string) => [{ key: 'desktop.hotkey', message: `The hotkey "${hotkey}" ${why}` }];
    const invalid = problem('is not valid. Write a modifier and a key, such as "Alt+Shift+L".');
    if (takesTypingKey(hotkey)) return invalid;
    try {
      if (!globalShortcut.register(hotkey, onPress))
        return problem('is taken by another program, or this desktop allows none. Choose another in Settings.');
    } catch {
      return invalid;
    }
    held = hotkey;
    return [];
  };
}
