import { app, type BrowserWindow, Menu, session } from 'electron';
import { createGateway } from '../gateway/gateway.ts';
import type { Destination, WindowAction } from '../protocol/bridge.ts';
import { messageOf } from '../protocol/frames.ts';
import { createApprovalPopup } from './approval-popup.ts';
import { createHotkey } from './hotkey.ts';
import { serveIpc } from './ipc.ts';
import { readLaunchFlags } from './launch-flags.ts';
import { createMainWindow } from './main-window.ts';
import { appMenu, type Commands } from './menus.ts';
import { createSystemFetch } from './network.ts';
import { showNotifications } from './notifications.ts';
import { servePages } from './pages.ts';
import { createQuickChat } from './quick-chat.ts';
import { adoptLoginShellEnv } from './shell-env.ts';
import { setStartAtLogin } from './start-at-login.ts';
import { createTray } from './tray.ts';

/** Runs the gateway in this process, and puts the tray, the windows and the hotkey around it. */
export async function startDesktop({ home, hidden }: { home: string; hidden: boolean }): Promise<void> {
  const appRoot = app.getAppPath();
  const shellEnv = adoptLoginShellEnv(process.env, process.platform);
  const envReady = shellEnv.then(() => {});
  globalThis.fetch = createSystemFetch(process.env, envReady);

  const gateway = createGateway({ home, appRoot, env: process.env, envReady });
  const client = gateway.client();
  void shellEnv.then((failure) => failure && gateway.log.warn(failure));

  servePages();
  const mainWindow = createMainWindow();
  const quickChat = createQuickChat(() => tray.bounds());
  const approvalPopup = createApprovalPopup(client);

  const showMain = (to?: Destination) => {
    quickChat.hide();
    mainWindow.show(to);
  };
  const commands: Commands = {
    open: () => showMain(),
    newChat: () => showMain({ page: 'chat' }),
    activity: () => showMain({ page: 'activity' }),
    settings: () => showMain({ page: 'settings' }),
    quickChat: quickChat.show,
    reviewApprovals: approvalPopup.focus,
    quit: () => app.quit(),
  };
  const act = (action: WindowAction, sender: BrowserWindow) => {
    if (action.type === 'show-main') showMain(action.to);
    else if (action.type === 'hide') sender.hide();
    else if (action.type === 'fit') approvalPopup.fit(sender, action.height);
    else commands.quit();
  };

  serveIpc(gateway, act);
  Menu.setApplicationMenu(Menu.buildFromTemplate(appMenu(process.platform, commands)));
  const tray = createTray(client, commands, quickChat.toggleFromTray);
  showNotifications(client, {
    enabled: () => gateway.config.current.desktop.notifications,
    open: (sessionKey) => showMain({ page: 'chat', sessionKey }),
  });

  const setHotkey = createHotkey(quickChat.toggle);
  const applySettings = () => {
    const { hotkey, startAtLogin } = gateway.config.current.desktop;
    gateway.report('desktop', [...setHotkey(hotkey), ...setStartAtLogin(startAtLogin, home)]);
  };
  applySettings();
  client.on('config.changed', applySettings);

  app.on('second-instance', (_event, argv) => readLaunchFlags(argv).hidden || commands.open());
  app.on('activate', commands.open);
  // Without a listener, Electron quits with its last window.
  app.on('window-all-closed', () => {});
  // Without a listener, Electron stops the gateway behind a modal dialog.
  process.on('uncaughtException', (error) => gateway.log.error(error.stack ?? error.message));

  app.on('will-quit', (event) => {
    event.preventDefault();
    session.defaultSession.flushStorageData();
    void gateway
      .close()
      .catch((error: unknown) => console.error(`Limpet did not close cleanly: ${messageOf(error)}`))
      .then(() => app.exit());
  });
  // Electron's own handlers end the process at a second signal, and Ctrl+C under npm sends two.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, commands.quit);

  if (hidden) app.dock?.hide();
  else commands.open();
  await gateway.start();
  // Its self-test reports a native module that did not survive packaging.
  client.request('health', {}).catch((error: unknown) => gateway.log.error(messageOf(error)));
}
