import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import { expect } from '@playwright/test';
import { messageField, messages, NO_SESSION_BUS, PACKAGED, request, say, test } from './fixture.ts';

const PDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R>> endobj
4 0 obj <</Length 39>> stream
BT /F 12 Tf 20 100 Td (Low water) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`;

const nativeFiles = (folder: string) =>
  readdirSync(join(folder, 'resources'), { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.(node|so)$/.test(path))
    .map((path) => join(folder, 'resources', path));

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
  const page = await (await launch(home)).page();
  await expect(messageField(page)).toBeVisible();
  expect(await request(page, 'health')).toMatchObject({ payload: { ok: true } });
  expect(await request(page, 'status')).toMatchObject({ payload: { problems: [] } });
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

test('reads a bundled skill from the archive, and a PDF', async ({ launch, home, model }) => {
  const page = await (await launch(home)).page();
  await expect(messageField(page)).toBeVisible();
  const [{ filePath }] = (await request(page, 'skills.status')).payload.skills;
  expect(await request(page, 'files.read', { path: filePath })).toMatchObject({
    payload: { readOnly: true, content: expect.stringContaining('description:') },
  });
  writeFileSync(join(home.workspace, 'tides.pdf'), PDF);
  model.next(
    {
      calls: [
        ['read', { path: filePath }],
        ['read', { path: 'tides.pdf' }],
      ],
    },
    'Read both.',
  );
  await say(page, 'Read them');
  await expect(messages(page)).toContainText('Read both.');
  const results = model.requests.at(-1).messages.filter(({ role }) => role === 'tool');
  expect(results).toMatchObject([
    { content: expect.stringContaining('description:') },
    { content: expect.stringContaining('Low water') },
  ]);
});

test("each provider's SDK loads from the archive, and streams through Chromium", async ({ launch, newHome }) => {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  await mock.start();
  mock.onMessage('', (sent) => ({ content: `Hello from ${sent.model}` }));
  const env = { ...NO_SESSION_BUS, AWS_BEDROCK_FORCE_HTTP1: '1', AWS_EC2_METADATA_DISABLED: 'true' };
  const limpet = await launch(newHome, { env });
  const page = await limpet.page();
  await expect(page.getByText('Welcome to Limpet')).toBeVisible();
  for (const [provider, model, path] of [
    ['anthropic', 'claude-sonnet-5-6', ''],
    ['openai', 'gpt-6.1-terra', '/v1'],
    ['google', 'gemini-flash-latest', '/v1beta'],
    ['openrouter', 'openai/gpt-4o', '/api/v1'],
    ['azure', 'my-deployment', '/openai/v1'],
    ['amazon-bedrock', 'global.anthropic.claude-sonnet-5-5', ''],
    ['ollama', 'qwen3:8b', ''],
  ]) {
    const connected = await request(page, 'models.connect', {
      provider,
      model,
      baseUrl: mock.url + path,
      apiKey: 'made-up-key',
    });
    expect(connected).toMatchObject({ ok: true });
    await request(page, 'config.set', { key: 'agents.defaults.model.primary', value: `${provider}/${model}` });
    await say(page, 'Hello');
    await expect(messages(page)).toContainText(`Hello from ${model}`);
  }
  // The mock waits for its connections to close.
  await limpet.app.close();
  await mock.stop();
});
