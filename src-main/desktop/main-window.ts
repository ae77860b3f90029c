import { join } from 'node:path';
import { app, type BrowserWindow, screen } from 'electron';
import { CHANNELS, type Destination } from '../protocol/bridge.ts';
import { centred, within } from './placement.ts';
import { openWindow } from './window.ts';
import { readWindowState, saveWindowState } from './window-state.ts';

const FIRST_SIZE = { width: 1120, height: 760 };

/** The main window exists only while it is open, so that its memory is free while Limpet is in the tray. */
export function createMainWindow() {
  const stateFile = join(app.getPath('userData'), 'window.json');
  let current: { window: BrowserWindow; loaded: Promise<void> } | undefined;

  function open() {
    const saved = readWindowState(stateFile);
    const bounds = saved
      ? within(screen.getDisplayMatching(saved.bounds).workArea, saved.bounds)
      : centred(screen.getPrimaryDisplay().workArea, FIRST_SIZE);
    const window = openWindow('main', { ...bounds, minWidth: 640, minHeight: 480, title: 'Limpet' });
    if (saved?.maximized) window.maximize();

    window.on('close', () =>
      saveWindowState(stateFile, { bounds: window.getNormalBounds(), maximized: window.isMaximized() }),
    );
    window.on('closed', () => {
      current = undefined;
      app.dock?.hide();
    });
    return { window, loaded: new Promise<void>((resolve) => window.webContents.once('dom-ready', () => resolve())) };
  }

  return {
    show(to?: Destination): void {
      current ??= open();
      const { window, loaded } = current;
      void app.dock?.show();
      if (window.isMinimized()) window.restore();
      window.show();
      if (to) void loaded.then(() => window.webContents.send(CHANNELS.navigate, to));
    },
  };
}
