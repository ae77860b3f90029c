import { expect, test, vi } from 'vitest';
import type { Status } from '../protocol/shapes.ts';
import { appMenu, contextMenu, trayMenu } from './menus.ts';

const commands = {
  open: vi.fn(),
  newChat: vi.fn(),
  activity: vi.fn(),
  settings: vi.fn(),
  quickChat: vi.fn(),
  reviewApprovals: vi.fn(),
  quit: vi.fn(),
};
const idle: Status = {
  version: '1',
  state: 'idle',
  model: 'a/b',
  thinkingLevel: 'off',
  todayCost: 1.5,
  sandbox: null,
  proposals: 0,
  problems: [],
};
const labels = (changes: Partial<Status>) => trayMenu({ ...idle, ...changes }, commands).map((item) => item.label);

test('the tray menu begins with the state, the cost and any problems', () => {
  expect(labels({}).slice(0, 3)).toEqual(['Ready', 'Today: $1.50', undefined]);
  expect(labels({ state: 'offline', model: null, todayCost: 0.001, problems: [{ message: 'x' }] }).slice(0, 3)).toEqual(
    ['No model connected', 'Today: under $0.01', '1 problem…'],
  );
});

test('the tray menu counts the proposals that wait in Activity', () => {
  expect(labels({})).toContain('Activity');
  expect(labels({ proposals: 2 })).toContain('Activity (2 waiting)');
});

test.each(['darwin', 'linux', 'win32'] as const)('%s has the shortcuts to edit, zoom, close and quit', (platform) => {
  const items = appMenu(platform, commands).flatMap((menu) => (Array.isArray(menu.submenu) ? menu.submenu : menu));
  expect(items.map((item) => item.role)).toEqual(expect.arrayContaining(['editMenu', 'zoomIn', 'zoomOut', 'close']));
  expect(items.find((item) => item.accelerator === 'CommandOrControl+Q')?.click).toBe(commands.quit);
});

test('the context menu suits what was clicked', () => {
  const nothing = { isEditable: false, selectionText: '', linkURL: '', dictionarySuggestions: [] };
  const on = (target: Partial<Parameters<typeof contextMenu>[0]>) =>
    contextMenu({ ...nothing, ...target }, { copyText: vi.fn(), replaceMisspelling: vi.fn() }).map(
      (item) => item.role ?? item.label ?? '-',
    );
  expect(on({})).toEqual([]);
  expect(on({ selectionText: 'a', linkURL: 'https://example.com' })).toEqual(['Copy Link', '-', 'copy']);
  expect(on({ isEditable: true, dictionarySuggestions: ['the'] })).toEqual([
    'the',
    '-',
    'cut',
    'copy',
    'paste',
    'selectAll',
  ]);
});
