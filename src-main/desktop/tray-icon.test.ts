import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Status } from '../protocol/shapes.ts';
import { trayIconFile } from './tray-icon.ts';

test.each(['darwin', 'linux', 'win32'] as const)('%s has a picture for every state', (platform) => {
  for (const state of Status.shape.state.options) {
    const file = trayIconFile(platform, state);
    expect(existsSync(new URL(`../../resources/tray/${file}`, import.meta.url)), file).toBe(true);
    expect(file.endsWith('Template.png')).toBe(platform === 'darwin');
  }
});
