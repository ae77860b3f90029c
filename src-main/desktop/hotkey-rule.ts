/** Electron would register "A" or "Shift+Space", and no program on the system could be sent that key again. */
export function takesTypingKey(hotkey: string): boolean {
  const parts = hotkey.split('+').map((part) => part.trim().toLowerCase());
  const keys = parts.filter((part) => part !== 'shift');
  return keys.length < 2 && !/^f\d{1,2}$/.test(keys[0] ?? '');
}
