import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { writeLaunchFlags } from './launch-flags.ts';

export interface Installation {
  platform: NodeJS.Platform;
  executable: string;
  /** The project's folder, when Limpet runs from source. */
  source: string | undefined;
  /** Limpet's home, when it is not the usual one. */
  otherHome: string | undefined;
  /** Where Linux keeps the user's settings. */
  configFolder: string;
  isRoot: boolean;
}

export type LoginItem =
  | { kind: 'file'; path: string; content: string }
  | { kind: 'system'; settings: { name?: string; path?: string; args?: string[] } }
  | { kind: 'impossible'; reason: string };

/** What starts this copy of Limpet, hidden, at login. Each home has an item of its own. */
export function loginItem({ platform, executable, source, otherHome, configFolder, isRoot }: Installation): LoginItem {
  if (platform === 'darwin')
    return source || otherHome
      ? { kind: 'impossible', reason: 'macOS starts only the packaged app, with the usual home folder.' }
      : { kind: 'system', settings: {} };

  const name = otherHome ? `limpet-${createHash('sha256').update(otherHome).digest('hex').slice(0, 8)}` : 'limpet';
  const args = [...(source ? [source] : []), ...writeLaunchFlags({ hidden: true, home: otherHome })];
  if (platform === 'win32')
    return { kind: 'system', settings: { name, path: executable, args: args.map((argument) => `"${argument}"`) } };

  const command = [executable, ...args, ...(isRoot ? ['--no-sandbox'] : [])].map(quoteForDesktopEntry).join(' ');
  return {
    kind: 'file',
    path: posix.join(configFolder, 'autostart', `${name}.desktop`),
    content: `[Desktop Entry]\nType=Application\nName=Limpet\nComment=Starts Limpet in the tray\nExec=${command}\n`,
  };
}

/** The format escapes twice: once for the argument, and once for the value that holds it. */
function quoteForDesktopEntry(argument: string): string {
  const quoted = `"${argument.replace(/["`$\\]/g, '\\$&')}"`;
  return quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('%', '%%');
}
