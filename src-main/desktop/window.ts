import { join } from 'node:path';
import {
  app,
  BrowserWindow,
  type BrowserWindowConstructorOptions,
  clipboard,
  Menu,
  nativeTheme,
  shell,
} from 'electron';
import { externalLink, pageUrl, type View } from './addresses.ts';
import { contextMenu } from './menus.ts';
import { image } from './resources.ts';

/** The interface's own background, which shows until the page has painted and while the window grows. */
const background = () => (nativeTheme.shouldUseDarkColors ? '#16191a' : '#ffffff');

/** A frameless window above the others, on whichever desktop the owner is using. */
export function openFloatingWindow(view: View, options: BrowserWindowConstructorOptions): BrowserWindow {
  const window = openWindow(view, {
    frame: false,
    alwaysOnTop: true,
    skipTaskbar: true,
    resizable: false,
    minimizable: false,
    maximizable: false,
    fullscreenable: false,
    ...(process.platform === 'darwin' && { type: 'panel' }),
    ...options,
  });
  window.setVisibleOnAllWorkspaces(true, { visibleOnFullScreen: true, skipTransformProcessType: true });
  return window;
}

/** Every window is made here: hidden, sandboxed, and confined to its page. */
export function openWindow(view: View, options: BrowserWindowConstructorOptions): BrowserWindow {
  const window = new BrowserWindow({
    ...options,
    show: false,
    autoHideMenuBar: true,
    backgroundColor: background(),
    icon: image('icon-256.png'),
    webPreferences: {
      preload: join(app.getAppPath(), 'out', 'preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: process.platform === 'darwin',
    },
  });
  const page = window.webContents;

  page.on('will-frame-navigate', (event) => {
    const isReload = event.isMainFrame && event.url === pageUrl(view);
    if (isReload) return;
    event.preventDefault();
    if (event.isMainFrame) openInBrowser(event.url);
  });
  // The page stores its unsaved text and restores it, so its objection to closing is overruled.
  page.on('will-prevent-unload', (event) => event.preventDefault());
  page.setWindowOpenHandler(({ url }) => {
    openInBrowser(url);
    return { action: 'deny' };
  });
  page.on('context-menu', (_event, target) => {
    const items = contextMenu(target, {
      copyText: (text) => void clipboard.writeText(text),
      replaceMisspelling: (word) => page.replaceMisspelling(word),
    });
    if (items.length > 0) Menu.buildFromTemplate(items).popup({ window });
  });
  // A blank window is of no use, and the next request for it makes a new one.
  page.on('render-process-gone', () => setImmediate(() => window.isDestroyed() || window.destroy()));

  const followTheme = () => window.setBackgroundColor(background());
  nativeTheme.on('updated', followTheme);
  window.on('closed', () => nativeTheme.off('updated', followTheme));

  // Loading is rejected when the window is closed meanwhile.
  window.loadURL(pageUrl(view)).catch(() => {});
  return window;
}

function openInBrowser(link: string): void {
  const url = externalLink(link);
  if (url) void shell.openExternal(url);
}
