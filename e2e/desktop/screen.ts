import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { test } from '@playwright/test';

const run = promisify(execFile);

/** Set where the tests have an X server, a tray at the top right, a keyring and a notification server to themselves. */
export const ON_TEST_DESKTOP = Boolean(process.env.THROWAWAY_DESKTOP);

export const needsTestDesktop = () =>
  test.skip(!ON_TEST_DESKTOP, 'it takes over the mouse, the keyboard or the keyring, so it needs a throwaway desktop');

export const output = async (program: string, ...args: string[]) => (await run(program, args)).stdout.trim();

/** Real key presses, which go to whichever window has the focus. */
export const pressKeys = (...keys: string[]) => output('xdotool', 'key', '--delay', '60', ...keys);

export const clickAt = (x: number, y: number, button: 'left' | 'right' = 'left') =>
  output('xdotool', 'mousemove', `${Math.round(x)}`, `${Math.round(y)}`, 'click', button === 'left' ? '1' : '3');

export const clickTray = (button: 'left' | 'right' = 'left') => clickAt(1425, 12, button);

export const trayPixels = async () =>
  (
    await run('import', ['-silent', '-window', 'root', '-crop', '32x26+1408+0', '-depth', '8', 'rgb:-'], {
      encoding: 'buffer',
    })
  ).stdout;

const TRAY_COLOURS = { amber: 'f59e0b', teal: '14a89a', grey: '8a9394' };

export async function trayColour() {
  const pixels = await trayPixels();
  return Object.entries(TRAY_COLOURS).find(([, hex]) => pixels.includes(Buffer.from(hex, 'hex')))?.[0];
}

export const hasWindowNamed = (name: string) =>
  output('xdotool', 'search', '--onlyvisible', '--name', `^${name}$`).then(Boolean, () => false);

/** Keeps a picture of the whole screen with the test's results. */
export async function photograph(name: string) {
  if (ON_TEST_DESKTOP) await output('import', '-silent', '-window', 'root', test.info().outputPath(`${name}.png`));
}
