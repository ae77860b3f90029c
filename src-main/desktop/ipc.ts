import { BrowserWindow, type IpcMainEvent, ipcMain, type WebContents } from 'electron';
import type { Gateway } from '../gateway/gateway.ts';
import { CHANNELS, type WindowAction } from '../protocol/bridge.ts';
import { ORIGIN } from './addresses.ts';
import { parseWindowAction } from './window-action.ts';

/** Gives each of our pages its own connection to the gateway, and passes on what it asks of the desktop. */
export function serveIpc(gateway: Gateway, act: (action: WindowAction, sender: BrowserWindow) => void): void {
  const connections = new Map<WebContents, ReturnType<Gateway['connect']>>();

  function connect(page: WebContents) {
    const connection = gateway.connect((frame) => page.isDestroyed() || page.send(CHANNELS.frame, frame));
    connections.set(page, connection);
    // A reloaded page numbers its requests afresh, and must not get the answers to its predecessor's.
    const disconnect = () => {
      page.off('did-navigate', disconnect).off('render-process-gone', disconnect).off('destroyed', disconnect);
      connections.delete(page);
      connection.close();
    };
    page.on('did-navigate', disconnect).on('render-process-gone', disconnect).on('destroyed', disconnect);
    return connection;
  }

  function listen(channel: string, handle: (page: WebContents, message: unknown) => void): void {
    ipcMain.on(channel, (event, message: unknown) => {
      if (isOwnPage(event)) handle(event.sender, message);
      else gateway.log.warn(`Ignored a message on ${channel} from a page that is not Limpet's.`);
    });
  }

  listen(CHANNELS.frame, (page, frame) => (connections.get(page) ?? connect(page)).receive(frame));
  listen(CHANNELS.action, (page, message) => {
    const action = parseWindowAction(message);
    const window = BrowserWindow.fromWebContents(page);
    if (action && window) act(action, window);
    else gateway.log.warn('Ignored a window action that is not valid.');
  });
}

const isOwnPage = ({ sender, senderFrame }: IpcMainEvent) =>
  senderFrame === sender.mainFrame && senderFrame.origin === ORIGIN;
