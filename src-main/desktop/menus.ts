import type { ContextMenuParams, MenuItemConstructorOptions as Item } from 'electron';
import type { Status } from '../protocol/shapes.ts';
import { externalLink } from './addresses.ts';

export type Commands = Record<
  'open' | 'newChat' | 'activity' | 'settings' | 'quickChat' | 'reviewApprovals' | 'quit',
  () => void
>;

const separator: Item = { type: 'separator' };

export function describeState({ state, model }: Status): string {
  if (state === 'offline' && model === null) return 'No model connected';
  return { idle: 'Ready', working: 'Working…', 'needs-you': 'Needs your answer', offline: 'Offline' }[state];
}

const dollars = (cost: number) => (cost > 0 && cost < 0.005 ? 'under $0.01' : `$${cost.toFixed(2)}`);

export function trayMenu(status: Status, commands: Commands): Item[] {
  const problems = status.problems.length;
  return [
    { label: describeState(status), enabled: status.state === 'needs-you', click: commands.reviewApprovals },
    { label: `Today: ${dollars(status.todayCost)}`, enabled: false },
    ...(problems > 0
      ? [{ label: `${problems} ${problems === 1 ? 'problem' : 'problems'}…`, click: commands.open }]
      : []),
    separator,
    { label: 'Quick Chat', click: commands.quickChat },
    { label: 'Open Limpet', click: commands.open },
    { label: 'New Chat', click: commands.newChat },
    { label: status.proposals > 0 ? `Activity (${status.proposals} waiting)` : 'Activity', click: commands.activity },
    { label: 'Settings…', click: commands.settings },
    separator,
    { label: 'Quit Limpet', click: commands.quit },
  ];
}

/** Mostly there for its shortcuts: on macOS, even copy and paste need a menu item. */
export function appMenu(platform: NodeJS.Platform, commands: Commands): Item[] {
  const newChat: Item = { label: 'New Chat', accelerator: 'CommandOrControl+N', click: commands.newChat };
  const settings: Item = { label: 'Settings…', accelerator: 'CommandOrControl+,', click: commands.settings };
  const quit: Item = { label: 'Quit Limpet', accelerator: 'CommandOrControl+Q', click: commands.quit };
  const view: Item = {
    label: 'View',
    submenu: [
      { role: 'resetZoom' },
      { role: 'zoomIn' },
      // On most keyboards, plus needs Shift.
      { role: 'zoomIn', accelerator: 'CommandOrControl+=', visible: false },
      { role: 'zoomOut' },
      separator,
      { role: 'togglefullscreen' },
    ],
  };
  if (platform !== 'darwin')
    return [
      { label: 'File', submenu: [newChat, settings, separator, { role: 'close' }, quit] },
      { role: 'editMenu' },
      view,
    ];
  const hiding: Item[] = [{ role: 'hide' }, { role: 'hideOthers' }, { role: 'unhide' }];
  return [
    { label: 'Limpet', submenu: [{ role: 'about' }, separator, settings, separator, ...hiding, separator, quit] },
    { label: 'File', submenu: [newChat, separator, { role: 'close' }] },
    { role: 'editMenu' },
    view,
    { role: 'windowMenu' },
  ];
}

type Target = Pick<ContextMenuParams, 'isEditable' | 'selectionText' | 'linkURL' | 'dictionarySuggestions'>;

/** Empty where there is no text to act on. */
export function contextMenu(
  { isEditable, selectionText, linkURL, dictionarySuggestions }: Target,
  page: { copyText(text: string): void; replaceMisspelling(word: string): void },
): Item[] {
  const link = externalLink(linkURL);
  const selected = selectionText !== '';
  const groups: Item[][] = [
    dictionarySuggestions.map((word) => ({ label: word, click: () => page.replaceMisspelling(word) })),
    link ? [{ label: 'Copy Link', click: () => page.copyText(link) }] : [],
    isEditable
      ? [
          { role: 'cut', enabled: selected },
          { role: 'copy', enabled: selected },
          { role: 'paste' },
          { role: 'selectAll' },
        ]
      : [],
    selected && !isEditable ? [{ role: 'copy' }] : [],
  ];
  return groups.flatMap((group) => (group.length > 0 ? [separator, ...group] : [])).slice(1);
}
