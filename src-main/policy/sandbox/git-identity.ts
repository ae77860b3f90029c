import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { type Env, userHome } from '../../config/paths.ts';
import { fingerprint } from '../../store/files.ts';
import { findTool } from './installed.ts';

const KEYS = '^(user\\.(name|email)|init\\.defaultbranch)$';
const SYSTEM = '[include]\n\tpath = /etc/gitconfig\n';

function asConfig(entry: string): string {
  const [, section, key, value] = /^(\w+)\.(\w+)\n(.*)$/.exec(entry) ?? [];
  return value ? `[${section}]\n\t${key} = "${value.replace(/["\\]/g, '\\$&')}"\n` : '';
}

/** Gives a git config with the owner's name, address and default branch. The rest of theirs may hold tokens. */
export function createGitIdentity(env: Env): () => Promise<string> {
  let last = { version: '', config: Promise.resolve(SYSTEM) };

  function read(): Promise<string> {
    const git = findTool('git', env);
    const args = ['config', '--global', '--includes', '--null', '--get-regexp', KEYS];
    return new Promise((resolve) => {
      if (!git) return resolve(SYSTEM);
      execFile(git, args, { env, cwd: '/', timeout: 5000 }, (_, output) =>
        resolve(SYSTEM + output.split('\0').map(asConfig).join('')),
      );
    });
  }

  return () => {
    const home = userHome(env);
    const files = [join(home, '.gitconfig'), join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git', 'config')];
    const version = (env.GIT_CONFIG_GLOBAL ? [env.GIT_CONFIG_GLOBAL] : files).map(fingerprint).join('');
    if (version !== last.version) last = { version, config: read() };
    return last.config;
  };
}
