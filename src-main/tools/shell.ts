import type { Env } from '../config/paths.ts';
import { findProgram } from '../store/programs.ts';

export interface Shell {
  /** As the prompt names it. */
  name: string;
  launch(command: string): { file: string; args: string[]; env: Env };
}

/**
 * The command travels in a variable, where no quoting rule can alter it. Setting the console's encoding makes native
 * programs print UTF-8 too, whatever the system's code page.
 */
const POWERSHELL_SCRIPT = [
  '[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false)',
  "$ProgressPreference = 'SilentlyContinue'",
  "& ([scriptblock]::Create($env:LIMPET_COMMAND + [char]10 + 'if (-not $?) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }'))",
].join('; ');

/** Nobody can press a key for a pager or answer a password prompt. */
const UNATTENDED = {
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
  NO_COLOR: '1',
  PYTHONIOENCODING: 'utf-8',
};

export function findShell(env: Env, platform = process.platform): Shell {
  if (platform === 'win32') {
    const modern = findProgram('pwsh', env);
    return {
      name: modern ? 'PowerShell 7' : 'Windows PowerShell 5.1 (no && or ||)',
      launch: (command) => ({
        file: modern ?? findProgram('powershell', env) ?? 'powershell.exe',
        // The default policy would refuse the .ps1 shims that npm installs beside its .cmd ones.
        args: ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command', POWERSHELL_SCRIPT],
        env: { ...UNATTENDED, LIMPET_COMMAND: command },
      }),
    };
  }
  const bash = findProgram('bash', env);
  const speaksUtf8 = /utf-?8/i.test(env.LC_ALL || env.LC_CTYPE || env.LANG || '');
  const locale = speaksUtf8 ? {} : { LC_ALL: platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8' };
  return {
    name: bash ? 'bash' : 'sh',
    // Without --norc, bash takes a socket on its standard input for a remote login and reads ~/.bashrc.
    launch: (command) => ({
      file: bash ?? '/bin/sh',
      args: [...(bash ? ['--norc'] : []), '-c', command],
      env: { ...UNATTENDED, ...locale },
    }),
  };
}
