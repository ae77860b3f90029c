import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import keytar from 'keytar';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createRedactor, MASK } from './redactor.ts';
import { openSecrets } from './secrets.ts';
import { openVault } from './vault.ts';

const KEY = `ghp_${'aB3dE6'.repeat(6)}`;

function setUp(notes = '') {
  const folder = mkdtempSync(join(tmpdir(), 'limpet-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [store, path] = [join(folder, 'secrets.json'), join(folder, 'TOOLS.md')];
  writeFileSync(path, notes);
  const open = () => {
    const parts = { secrets: openSecrets(store), redactor: createRedactor() };
    return { ...parts, vault: openVault(parts) };
  };
  return { ...open(), open, store, path, files: [{ path: join(folder, 'missing.md') }, { path }] };
}

test('keeps a secret and its hosts over a restart, and masks it once it is stored or read', async () => {
  const { vault, redactor, open } = setUp();
  const given = ['https://API.GitHub.com/v3?a=1', 'api.github.com', ' NAS.local:8123 ', 'old:80', 'http://[::1]:81/'];
  const listed = { name: 'GH', hosts: ['api.github.com', 'nas.local:8123', 'old:80', '[::1]:81'], storage: 'file' };
  expect(await vault.set('GH', KEY, given)).toEqual(listed);
  expect(redactor.redact(KEY)).toBe(MASK);

  const later = open();
  expect(later.vault.names()).toEqual([listed]);
  expect(await later.vault.value('GH')).toBe(KEY);
  expect(later.redactor.redact(KEY)).toBe(MASK);
  await later.vault.delete('GH');
  expect(await open().vault.list()).toEqual([]);
});

test('listing and changing hosts leave the keychain alone', async () => {
  const { vault, open } = setUp();
  vi.mocked(keytar.setPassword).mockResolvedValueOnce();
  await vault.set('GH', KEY, []);
  const later = open().vault;
  await later.set('GH', undefined, ['github.com']);
  expect(await later.list()).toEqual([{ name: 'GH', hosts: ['github.com'], storage: 'keychain' }]);
  expect(keytar.getPassword).not.toHaveBeenCalled();
  expect(keytar.deletePassword).not.toHaveBeenCalled();
});

test("refuses bad names and hosts, and cannot reach a provider's key", async () => {
  const { vault, secrets } = setUp();
  await secrets.set('provider openai', KEY);
  for (const name of ['PATH', 'HOME', 'LD_PRELOAD', 'NODE_OPTIONS', 'HTTPS_PROXY', 'provider openai'])
    await expect(vault.set(name, KEY, [])).rejects.toThrow(/such as GITHUB_TOKEN/);
  for (const host of ['*.github.com', 'a b', 'a:99999', 'good.com@other.com', 'ftp://a', ' '])
    await expect(vault.set('GH', KEY, [host])).rejects.toThrow(/A host is one name/);
  await expect(vault.set('GH', undefined, [])).rejects.toThrow(/no secret called GH/);
  await vault.delete('provider openai');
  expect([await vault.value('provider openai'), await vault.list()]).toEqual([undefined, []]);
  expect(await secrets.get('provider openai')).toBe(KEY);
});

test('moves a key out of a file, and changes nothing else there', async () => {
  const notes = (key: string) => `\uFEFF# Tools\r\nGitHub ${key}, password: hunter22\r\nagain ${key}\n`;
  const { vault, files, path } = setUp(notes(KEY));
  const found = await vault.found(files);
  const line = { id: expect.any(String), path, line: 2, preview: 'GitHub ••••••••, password: ••••••••' };
  expect(found).toEqual([
    { ...line, suggestedName: 'GITHUB_TOKEN' },
    { ...line, suggestedName: 'PASSWORD' },
  ]);
  const [token = '', password = ''] = found.map(({ id }) => id);

  await vault.move(token, 'GH', ['github.com'], files);
  expect([readFileSync(path, 'utf8'), await vault.value('GH')]).toEqual([notes('$GH'), KEY]);
  await expect(vault.move(token, 'GH', [], files)).rejects.toThrow(/no longer in the file/);
  await expect(vault.move(password, 'GH', [], files)).rejects.toThrow(/already another secret/);
});

test('a key is never lost when one half of a move fails', async () => {
  const { vault, files, path } = setUp(KEY);
  const id = (await vault.found(files))[0]?.id ?? '';
  await expect(vault.move(id, 'PATH', [], files)).rejects.toThrow();
  expect(readFileSync(path, 'utf8')).toBe(KEY);
  chmodSync(path, 0o400);
  await expect(vault.move(id, 'GH', [], files)).rejects.toThrow(/GH is stored, but it is still in the file/);
  expect(await vault.value('GH')).toBe(KEY);
});

test('a damaged store is reported, and does not stop planning', async () => {
  const { vault, store } = setUp();
  writeFileSync(store, '{');
  expect(vault.names()).toEqual([]);
  await expect(vault.list()).rejects.toThrow(/damaged/);
});
