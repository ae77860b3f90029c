import { type BrowserWindow, screen } from 'electron';
import { around, type Box, centred } from './placement.ts';
import { openFloatingWindow } from './window.ts';

const SIZE = { width: 420, height: 560 };

/** Pressing the tray icon takes the focus, and so hides the chat, just before the click arrives. */
const CLICK_AFTER_BLUR_MS = 300;

/** The tray chat. It is made on first use and then kept, so that it returns at once with what was typed. */
export function createQuickChat(trayBounds: () => Box | undefined) {
  let window: BrowserWindow | undefined;
  let blurredAt = Number.NEGATIVE_INFINITY;

  function place(): Box {
    const tray = trayBounds();
    return tray
      ? around(screen.getDisplayMatching(tray).workArea, tray, SIZE)
      : centred(screen.getDisplayNearestPoint(screen.getCursorScreenPoint()).workArea, SIZE);
  }

  function open(): BrowserWindow {
    const opened = openFloatingWindow('quick', { ...SIZE, title: 'Limpet quick chat' });
    opened.on('blur', () => {
      if (opened.isVisible()) blurredAt = performance.now();
      opened.hide();
    });
    opened.on('closed', () => {
      window = undefined;
    });
    return opened;
  }

  function show(): void {
    window ??= open();
    window.setBounds(place());
    window.show();
    window.focus();
  }

  const hide = () => window?.hide();
  const toggle = () => (window?.isVisible() ? hide() : show());

  return {
    show,
    hide,
    toggle,
    toggleFromTray(): void {
      if (performance.now() - blurredAt > CLICK_AFTER_BLUR_MS) toggle();
    },
  };
}
