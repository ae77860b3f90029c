import { expect, test } from 'vitest';
import { around, centred, topCentre, within } from './placement.ts';

const chat = { width: 420, height: 560 };

test('the tray chat hangs under a menu bar icon', () => {
  const area = { x: 0, y: 25, width: 1440, height: 875 };
  expect(around(area, { x: 1000, y: 0, width: 24, height: 24 }, chat)).toEqual({ x: 802, y: 37, ...chat });
});

test('the tray chat sits above a taskbar icon in the corner', () => {
  const area = { x: 0, y: 0, width: 1920, height: 1032 };
  expect(around(area, { x: 1850, y: 1040, width: 32, height: 40 }, chat)).toEqual({ x: 1488, y: 460, ...chat });
});

test('centres on a screen to the left of the first', () => {
  expect(centred({ x: -1001, y: 0, width: 1001, height: 800 }, chat)).toEqual({ x: -710, y: 120, ...chat });
});

test('a popup taller than the screen is cut to fit', () => {
  const bounds = topCentre({ x: 0, y: 0, width: 1000, height: 600 }, { width: 480, height: 9000 });
  expect(bounds).toEqual({ x: 260, y: 12, width: 480, height: 576 });
});

test('a window last seen on a screen that is gone comes back into view', () => {
  const bounds = within({ x: 0, y: 0, width: 1440, height: 900 }, { x: 2500, y: -40, width: 1000, height: 1200 });
  expect(bounds).toEqual({ x: 440, y: 0, width: 1000, height: 900 });
});
