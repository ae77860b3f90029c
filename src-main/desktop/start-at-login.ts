import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { app } from 'electron';
import { limpetHome } from '../config/paths.ts';
import { messageOf } from '../protocol/frames.ts';
import type { Problem } from '../protocol/shapes.ts';
import { loginItem } from './login-item.ts';

/** Makes the system's login items agree with the setting, or says why they cannot. */
export function setStartAtLogin(wanted: boolean, home: string): Problem[] {
  const item = loginItem({
    platform: process.platform,
    executable: process.execPath,
    source: app.isPackaged ? undefined : app.getAppPath(),
    otherHome: home === limpetHome({ ...process.env, LIMPET_HOME: undefined }) ? undefined : home,
    configFolder: app.getPath('appData'),
    isRoot: process.getuid?.() === 0,
  });
  const failed = (why: string) => [{ key: 'desktop.startAtLogin', message: `Start at login could not be set. ${why}` }];

  if (item.kind === 'impossible') return wanted ? failed(item.reason) : [];
  try {
    if (item.kind === 'system') app.setLoginItemSettings({ ...item.settings, openAtLogin: wanted });
    else if (wanted) writeIfChanged(item.path, item.content);
    else if (existsSync(item.path)) rmSync(item.path);
    return [];
  } catch (error) {
    return failed(messageOf(error));
  }
}

function writeIfChanged(path: string, content: string): void {
  if (existsSync(path) && readFileSync(path, 'utf8') === content) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
