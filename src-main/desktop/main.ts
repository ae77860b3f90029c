import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, dialog } from 'electron';
import { limpetHome } from '../config/paths.ts';
import { messageOf } from '../protocol/frames.ts';
import { startDesktop } from './desktop.ts';
import { readLaunchFlags } from './launch-flags.ts';
import { preparePages } from './pages.ts';

async function launch(): Promise<void> {
  const flags = readLaunchFlags(process.argv);
  if (flags.home) process.env.LIMPET_HOME = flags.home;
  const home = limpetHome(process.env);

  // Electron's single-instance lock is in this folder, which makes it one app per home.
  const profile = join(home, 'desktop');
  mkdirSync(profile, { recursive: true, mode: 0o700 });
  app.setPath('userData', profile);
  if (!app.requestSingleInstanceLock()) return app.exit();

  preparePages();
  await app.whenReady();
  const openedAtLogin = process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin;
  await startDesktop({ home, hidden: flags.hidden || openedAtLogin });
}

// Not awaited: Electron is not ready until this module has finished loading.
launch().catch(async (error: unknown) => {
  console.error(`Limpet could not start: ${messageOf(error)}`);
  await app.whenReady();
  await dialog.showMessageBox({
    type: 'error',
    title: 'Limpet',
    message: 'Limpet could not start',
    detail: messageOf(error),
  });
  app.exit(1);
});
