import { type BrowserWindow, screen } from 'electron';
import type { Client } from '../protocol/client.ts';
import { topCentre } from './placement.ts';
import { openFloatingWindow } from './window.ts';

const WIDTH = 480;
const LEAST_HEIGHT = 120;
const FIRST_HEIGHT = 260;

/** Shows while any approval is pending. It never takes the focus unasked, so typing elsewhere cannot answer it. */
export function createApprovalPopup(client: Client) {
  const pending = new Set<string>();
  let window: BrowserWindow | undefined;

  function open(): BrowserWindow {
    const { workArea } = screen.getDisplayNearestPoint(screen.getCursorScreenPoint());
    const bounds = topCentre(workArea, { width: WIDTH, height: FIRST_HEIGHT });
    const opened = openFloatingWindow('approval', { ...bounds, title: 'Limpet needs you' });
    opened.on('closed', () => {
      if (window === opened) window = undefined;
    });
    return opened;
  }

  client.on('exec.approval.requested', ({ id }) => {
    pending.add(id);
    if (window) return window.showInactive();
    const opened = open();
    window = opened;
    opened.once('ready-to-show', () => opened.showInactive());
  });
  client.on('exec.approval.resolved', ({ id }) => {
    pending.delete(id);
    if (pending.size > 0) return;
    window?.destroy();
    window = undefined;
  });

  return {
    /** For the owner who asks to see it, also after closing it. */
    focus(): void {
      if (pending.size === 0) return;
      window ??= open();
      window.show();
    },

    /** Takes the height of the page in CSS pixels. Other windows keep their size. */
    fit(sender: BrowserWindow, pageHeight: number): void {
      if (sender !== window) return;
      const { workArea } = screen.getDisplayMatching(sender.getBounds());
      const height = Math.max(LEAST_HEIGHT, Math.ceil(pageHeight * sender.webContents.getZoomFactor()));
      sender.setBounds(topCentre(workArea, { width: WIDTH, height }));
    },
  };
}
