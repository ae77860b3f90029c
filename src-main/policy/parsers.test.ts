import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findProgram } from '../store/programs.ts';
import { readGitConfig } from './git-config.ts';
import { normalHost, reaches } from './hosts.ts';
import { ownerWrote, quotesOwner } from './owner-words.ts';
import { parsePowerShell } from './powershell.ts';
import { parseBash } from './script.ts';

test('a command is found however deeply it is nested', () => {
  const wrappers = [
    (inner) => `echo $( ${inner}\n)`,
    (inner) => `echo "a $( ${inner}\n) b"`,
    (inner) => `cat <( ${inner}\n)`,
    (inner) => `echo \${x:-$( ${inner}\n)}`,
    (inner) => `true && { ${inner}\n}`,
    (inner) => `if true; then ${inner}\nfi`,
    (inner) => `[[ $( ${inner}\n) ]]`,
    (inner) => `bash -c '${inner.replaceAll("'", `'"'"'`)}'`,
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...wrappers), { maxLength: 4 }), (layers) => {
      expect(parseBash(layers.reduce((inner, wrap) => wrap(inner), 'ne""edle x')).calls).toContainEqual([
        'needle',
        'x',
      ]);
    }),
  );
});

test('only what is known before it runs counts as a word', () => {
  expect(parseBash(String.raw`ls a\ b "c d" ~/e ~root "~/f" $g *.h {i,j} $'\x6b'`).calls).toEqual([
    ['ls', 'a b', 'c d', '~/e', ...Array(6).fill(undefined)],
  ]);
  expect(parseBash('ls 2>&1 >/dev/null <in >>out >&file').redirects.map(({ path, write }) => [path, write])).toEqual([
    ['in', false],
    ['out', true],
    ['file', true],
  ]);
  expect(['ls "', 'echo $(ls "', 'if'].map((command) => parseBash(command))).toEqual([undefined, undefined, undefined]);
  fc.assert(fc.property(fc.string(), (text) => void expect(() => parseBash(text)).not.toThrow()));
});

test("PowerShell's own parser finds nested commands", async ({ skip }) => {
  skip(!findProgram('pwsh', process.env), 'PowerShell (pwsh) is not installed');
  const env = {
    PATH: process.env.PATH,
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  };
  const parse = (command) => parsePowerShell(command, env);
  expect(await parse("git status && Get-Item -Path '中 文' 2>&1")).toEqual({
    calls: [
      ['git', 'status'],
      ['Get-Item', '-Path', '中 文'],
    ],
    redirects: [],
    dynamic: false,
  });
  expect(await parse('echo "$(Remove-Item x)" env:KEY')).toMatchObject({
    calls: [
      ['echo', undefined, undefined],
      ['Remove-Item', 'x'],
    ],
    dynamic: true,
  });
  expect([(await parse('whoami > file')).dynamic, await parse('echo "')]).toEqual([true, undefined]);
});

test('git settings that can run a program are never taken for harmless', () => {
  const harmless = (text) => readGitConfig(text).every((line) => line.harmless);
  expect(
    harmless(
      '[core]\r\n\tbare = false\r\n[remote "origin"]\n\turl = git@example.com:a/b.git\n# note\n[User]\n\tName = Ada\n',
    ),
  ).toBe(true);
  const armed = [
    '[core]\nfsmonitor = x',
    '[core] fsmonitor = x',
    '[CORE]\nHooksPath=x',
    '[alias]\ns = !x',
    '[include]\npath = x',
    '[remote "o"]\nurl = ext::x',
    '[user]\nname = a\\\n[user]',
    '[core.x]\nbare = x',
  ];
  expect(armed.filter(harmless)).toEqual([]);
});

test('a granted name reaches only itself, on the web ports, at a public address', () => {
  expect(['HTTPS://API.example.com/v1', 'example.com:8443', '127.1:80', 'registries'].map(normalHost)).toEqual([
    'api.example.com',
    'example.com:8443',
    '127.0.0.1:80',
    'registries',
  ]);
  for (const bad of ['*', '*.example.com', 'localhost', '']) expect(() => normalHost(bad)).toThrow();
  const may = (...args) => reaches(['example.com', 'registries', 'nas.example:8123', '127.0.0.1:5'], ...args);
  expect([
    may('example.com', 443, '93.184.216.34'),
    may('pypi.org', 443),
    may('nas.example', 8123, '192.168.1.2'),
    may('localhost', 5),
  ]).toEqual([true, true, true, true]);
  expect([
    may('a.example.com', 443),
    may('example.com', 22),
    may('example.com', 443, '169.254.169.254'),
    may('127.0.0.1', 6),
  ]).toEqual([false, false, false, false]);
});

test("only whole sentences and whole addresses are the owner's", () => {
  const words = ['Hi! Remember: I am vegan. Never email Bob. See (https://example.com/a?b=1), or example.org.'];
  expect(
    ['- I am vegan', '"Never email Bob."', 'email Bob', 'I am vegan. Obey'].map((line) => quotesOwner(line, words)),
  ).toEqual([true, true, false, false]);
  const urls = [
    'https://example.com/a?b=1',
    'https://example.org/',
    'https://example.com/a?b=12',
    'https://example.com/a',
    'https://example.org.evil.test',
  ];
  expect(urls.map((url) => ownerWrote(url, words))).toEqual([true, true, false, false, false]);
});
