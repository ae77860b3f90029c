import { readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';

const WindowState = z.object({
  bounds: z.object({ x: z.int32(), y: z.int32(), width: z.int32().positive(), height: z.int32().positive() }),
  maximized: z.boolean(),
});
export type WindowState = z.infer<typeof WindowState>;

export function readWindowState(file: string): WindowState | undefined {
  try {
    return WindowState.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    return undefined;
  }
}

export function saveWindowState(file: string, state: WindowState): void {
  try {
    writeFileSync(file, JSON.stringify(state));
  } catch {
    // A full disk must not keep the window from closing.
  }
}
