import { Menu, Tray } from 'electron';
import type { Client } from '../protocol/client.ts';
import type { Status } from '../protocol/shapes.ts';
import { type Commands, describeState, trayMenu } from './menus.ts';
import { image } from './resources.ts';
import { trayIconFile } from './tray-icon.ts';

export function createTray(client: Client, commands: Commands, onClick: () => void) {
  const icon = (state: Status['state']) => image('tray', trayIconFile(process.platform, state));
  const tray = new Tray(icon('idle'));
  let menu: Menu | undefined;

  function show(status: Status): void {
    tray.setImage(icon(status.state));
    tray.setToolTip(`Limpet: ${describeState(status)}`);
    menu = Menu.buildFromTemplate(trayMenu(status, commands));
    // On macOS, a menu that is attached would open on a plain click too.
    if (process.platform !== 'darwin') tray.setContextMenu(menu);
  }

  if (process.platform === 'darwin') tray.on('right-click', () => tray.popUpContextMenu(menu));
  tray.on('click', onClick);
  client.on('status', show);
  void client.request('status', {}).then(show);

  return {
    /** Linux does not tell where the icon is. */
    bounds() {
      const bounds = tray.getBounds();
      return bounds.width > 0 ? bounds : undefined;
    },
  };
}
