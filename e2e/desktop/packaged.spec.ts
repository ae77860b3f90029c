import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from '@playwright/test';
import { type Limpet, messageField, messages, PACKAGED, say, test } from './fixture.ts';

const nativeFiles = (folder: string) =>
  readdirSync(join(folder, 'resources'), { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.(node|so)$/.test(path))
    .map((path) => join(folder, 'resources', path));

async function problemsAfterSelfTest(limpet: Limpet) {
  const page = await limpet.page();
  await expect(messageField(page)).toBeVisible();
  return page.evaluate(async () => {
    const request = (method: string) =>
      new Promise((resolve) => {
        window.limpet.onFrame((frame) => frame.id === method && resolve(frame.payload));
        window.limpet.send({ type: 'req', id: method, method, params: {} });
      });
    await request('health');
    return (await request('status')).problems;
  });
}

test('holds the three native modules for this system, and no other package', () => {
  const names = nativeFiles(PACKAGED).map((path) => basename(path));
  expect(names.sort()).toEqual(['keytar.node', `linux-${process.arch}.node`, 'vec0.so']);

  // An archive begins with its table of contents, in JSON.
  const archive = readFileSync(join(PACKAGED, 'resources', 'app.asar'));
  const { files } = JSON.parse(archive.toString('utf8', 16, 16 + archive.readUInt32LE(12)));
  expect(Object.keys(files).sort()).toEqual(['node_modules', 'out', 'package.json', 'resources', 'skills']);
  expect(Object.keys(files.node_modules.files).sort()).toEqual([
    'better-sqlite3',
    'keytar',
    'sqlite-vec',
    `sqlite-vec-linux-${process.arch}`,
  ]);
});

test('stores and searches, by word and by vector', async ({ launch, home, model }) => {
  const limpet = await launch(home);
  expect(await problemsAfterSelfTest(limpet)).toEqual([]);
  const page = await limpet.page();
  model.next('They graze on algae.');
  await say(page, 'What do limpets eat?');
  await expect(messages(page)).toContainText('algae');
  await page.getByLabel('Search chats').fill('algae');
  await expect(page.getByRole('navigation', { name: 'Sidebar' })).toContainText('graze on algae');
});

test('shows that the vector extension did not load, and still chats', async ({ launch, home }) => {
  const folder = join(home.user, 'app');
  cpSync(PACKAGED, folder, { recursive: true });
  rmSync(nativeFiles(folder).find((path) => path.endsWith('vec0.so')) as string);
  const page = await (await launch(home, { folder })).page();
  await expect(page.getByText(/vec0/)).toBeVisible();
  await say(page, 'Hello');
  await expect(messages(page)).toContainText('OK');
});
