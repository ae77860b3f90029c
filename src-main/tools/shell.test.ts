import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../store/programs.ts';
import { findShell } from './shell.ts';

test('on Windows the prompt names the real shell, and the command is passed apart from any quoting', () => {
  const shell = findShell({ PATH: tmpdir() }, 'win32');
  const command = `Get-Item "C:\\Program Files" | % { $_.Name + '"' }`;
  const { file, args, env } = shell.launch(command);
  expect([shell.name, file, env.LIMPET_COMMAND]).toEqual([
    expect.stringContaining('Windows PowerShell 5.1'),
    'powershell.exe',
    command,
  ]);
  expect(args.at(-1)).toMatch(/^\[Console\]::OutputEncoding = .*UTF8[^"]*$/);
});

test('real PowerShell runs a command unaltered, prints UTF-8 and keeps the exit code', async ({ skip }) => {
  skip(!findProgram('pwsh', process.env), 'PowerShell (pwsh) is not installed');
  const cwd = mkdtempSync(join(tmpdir(), 'limpet with spaces '));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'a file.txt'), '');
  const script =
    process.platform === 'win32' ? '@echo shim got %~1\r\n@exit /b 3' : '#!/bin/sh\necho "shim got $1"; exit 3';
  writeFileSync(join(cwd, 'shim.cmd'), script, { mode: 0o755 });
  const quiet = {
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  };
  const env = { ...process.env, ...quiet, HOME: cwd, PATH: cwd + delimiter + process.env.PATH, LC_ALL: 'C' };
  const shell = findShell(env, 'win32');
  async function run(command) {
    const launch = shell.launch(command);
    const { stdout, stderr, status } = spawnSync(launch.file, launch.args, {
      cwd,
      env: { ...env, ...launch.env },
      encoding: 'utf8',
    });
    return [(stdout + stderr).trim(), status];
  }

  expect(shell.name).toBe('PowerShell 7');
  expect(await run(`Get-ChildItem "${cwd}" -Filter 'a f*' | % { "$($_.Name) ""中文"" it's" } # comment`)).toEqual([
    `a file.txt "中文" it's`,
    0,
  ]);
  expect(await run('shim.cmd "two words"')).toEqual(['shim got two words', 3]);
  expect(await run('Get-Item nowhere')).toEqual([expect.stringContaining('Cannot find path'), 1]);
});
