import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { adoptLoginShellEnv, needsLoginShell } from './shell-env.ts';

function launcherEnv(profile: string): NodeJS.ProcessEnv & { HOME: string } {
  const home = mkdtempSync(join(tmpdir(), 'limpet-shell-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFileSync(join(home, '.profile'), profile);
  return { HOME: home, SHELL: '/bin/sh', PATH: '/usr/bin:/bin:/launcher' };
}

test('the shell is asked only when the app did not come from a terminal', () => {
  expect(needsLoginShell({}, 'darwin')).toBe(true);
  expect(needsLoginShell({ TERM: 'dumb' }, 'linux')).toBe(true);
  expect(needsLoginShell({ TERM: 'xterm-256color' }, 'darwin')).toBe(false);
  expect(needsLoginShell({}, 'win32')).toBe(false);
});

describe.skipIf(process.platform === 'win32')('a real login shell', () => {
  test('gives its PATH and the missing variables, despite a greeting and a background job', async () => {
    const profile = 'echo Hello=1; sleep 2 &\nexport PATH=/brew/bin:/bin KEY="a=b\nc" KEPT=theirs LIMPET_HOME=/other';
    const env: NodeJS.ProcessEnv = { ...launcherEnv(profile), KEPT: 'ours' };
    expect(await adoptLoginShellEnv(env, 'darwin')).toBeUndefined();
    expect(env).toMatchObject({ PATH: '/brew/bin:/bin:/usr/bin:/launcher', KEY: 'a=b\nc', KEPT: 'ours' });
    for (const name of ['Hello', 'PWD', 'LIMPET_HOME']) expect(env).not.toHaveProperty(name);
  });

  test('is ended when it hangs', async () => {
    const env = launcherEnv('echo $$ >"$HOME/pid"; sleep 600');
    expect(await adoptLoginShellEnv(env, 'linux', 1500)).toContain('did not answer');
    expect(env.PATH).toBe('/usr/bin:/bin:/launcher');
    const pid = Number(readFileSync(join(env.HOME, 'pid'), 'utf8'));
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), 4000);
  });

  test('may be missing, or leave early', async () => {
    expect(await adoptLoginShellEnv({ ...launcherEnv(''), SHELL: '/no/shell' }, 'linux')).toContain('ENOENT');
    expect(await adoptLoginShellEnv(launcherEnv('exit 1'), 'linux')).toContain('ended without an answer');
  });
});
