import { chmodSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isLocal } from '../models/servers.ts';
import { parseConfig } from './parse.ts';
import { pathsIn } from './paths.ts';
import { findRisks, type Installation } from './risks.ts';
import { createToken } from './token.ts';

const KEY = 'sk-made-up-for-tests';

function audit(configText: string, others: Partial<Installation> = {}, mode = 0o700): string[] {
  const user = mkdtempSync(join(tmpdir(), 'limpet-'));
  onTestFinished(() => rmSync(user, { recursive: true }));
  const home = join(user, '.limpet');
  mkdirSync(home);
  chmodSync(home, mode);
  createToken(pathsIn(home));
  const env = { HOME: user, USERPROFILE: user, KEY };
  const { config, problems } = parseConfig(configText, env);
  expect(problems).toEqual([]);
  const fresh = { sandbox: { backend: 'bubblewrap' as const }, rules: [], secretsInFile: false, foundCredentials: [] };
  const findings = findRisks({ config, configText, home, env, isLocal, ...fresh, ...others });
  expect(JSON.stringify(findings)).not.toContain(KEY);
  return findings.map(({ severity, message, fix }) => `${severity}: ${message} ${fix}`);
}

const provider = (settings: string) => `{ models: { providers: { a: { ${settings} } } } }`;

test.each([
  '',
  provider(`baseUrl: 'https://models.example', apiKey: '\${KEY}'`),
  provider("baseUrl: 'http://192.168.1.5:11434', apiKey: 'ollama'"),
  "{ tools: { exec: { security: 'deny' } }, agents: { defaults: { sandbox: { mode: 'off' } } } }",
])('finds nothing in %j', (text) => expect(audit(text)).toEqual([]));

test.each([
  ["{ gateway: { bind: 'lan' } }", /^medium.*gateway.bind/],
  ["{ gateway: { auth: { token: 'abc' } } }", /^medium.*only 3 characters/],
  ["{ gateway: { controlUi: { allowedOrigins: ['http://me.example'] } } }", /^medium.*me.example/],
  [provider(`apiKey: '${KEY}'`), /^medium: models.providers.a.apiKey is typed/],
  [provider(`headers: { Authorization: 'Bearer ${KEY}' }`), /^medium.*headers.Authorization/],
  [provider(`baseUrl: 'http://me:${KEY}@models.example'`), /^high.*models.example.*unencrypted/],
  ["{ agents: { defaults: { sandbox: { mode: 'off' } } } }", /^medium: The sandbox is off/],
  ["{ agents: { defaults: { workspace: '~' } } }", /^high.*home folder/],
  ["{ tools: { exec: { security: 'full' } } }", /^high.*tools.exec.security/],
  ["{ tools: { exec: { safeBins: ['wc', 'shuf', '/usr/bin/python3.12'] } } }", /^high.*python3.12/],
  ['{ spend: { dailyLimit: 0 } }', /^medium.*spend.dailyLimit/],
])('reports %s', (text, expected) => expect(audit(text)).toEqual([expect.stringMatching(expected)]));

test('reports the state of the installation, the worst first', () => {
  const findings = audit("{ gateway: { bind: 'lan', auth: { token: 'abc' } } }", {
    sandbox: { backend: 'none', reason: 'Install bubblewrap.' },
    rules: [
      { description: 'Read /', wide: true },
      { description: 'Run kubectl get', wide: false },
    ],
    secretsInFile: true,
    foundCredentials: [{ path: 'TOOLS.md', line: 4 }],
  });
  const expected = [
    /^high.*token/,
    /gateway.bind/,
    /Read \//,
    /Install bubblewrap/,
    /Line 4 of TOOLS/,
    /^low.*keychain/,
  ];
  expect(findings).toEqual(expected.map((each) => expect.stringMatching(each)));
});

test.skipIf(process.platform === 'win32')('reports a folder that others can open', () =>
  expect(audit('', {}, 0o755)).toEqual([expect.stringMatching(/^high.*chmod 700/)]),
);
