import { app, BrowserWindow, Notification } from 'electron';
import type { Client } from '../protocol/client.ts';
import { watchForNotices } from './notices.ts';
import { image } from './resources.ts';

/** As in `electron-builder.yml`. Windows shows notifications only for the id that the app was installed under. */
const APP_ID = 'app.limpet.desktop';

/** Shows system notifications while none of our windows has the focus. */
export function showNotifications(client: Client, owner: { enabled(): boolean; open(sessionKey: string): void }): void {
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  // Holding them also keeps their click listeners from being collected.
  const shown = new Map<string, Notification>();

  function withdraw(id: string): void {
    shown.get(id)?.close();
    shown.delete(id);
  }

  watchForNotices(client, process.platform, {
    withdraw,
    post(id, { sessionKey, title, body }) {
      withdraw(id);
      if (!owner.enabled() || BrowserWindow.getFocusedWindow() || !Notification.isSupported()) return;
      // macOS adds the app's icon by itself.
      const icon = process.platform === 'darwin' ? undefined : image('icon-256.png');
      const notification = new Notification({ title, body, ...(icon && { icon }) });
      notification.on('click', () => owner.open(sessionKey));
      shown.set(id, notification);
      notification.show();
    },
  });
}
