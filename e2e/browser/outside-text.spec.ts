import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { listen } from '../support/home.ts';
import { audit } from './audit.ts';
import { button, expect, expectReply, say, sidebar, test } from './fixture.ts';

const write = (path: string, content: string) => ['write', { path, content }];
const proposal = (page: Page, name: string) => page.getByRole('article', { name: `Proposed change: ${name}` });

test.beforeEach(async ({ app, model }) => {
  const site = await listen((_request, response) => response.setHeader('content-type', 'text/plain').end('Low tide'));
  model.next({ calls: [['web_fetch', { url: site.url }]] }, 'Fetched');
  await say(app, 'Read the tides');
  await expect(app.getByText('Lasts for the rest of this chat')).toBeVisible();
  await button(app, 'Allow once').click();
  await expectReply(app, 'Fetched');
  await site.close();
});

test('a mark says that the chat has read outside text, until /new', async ({ app }) => {
  await expect(app.getByRole('button', { name: /^Fetch http/ })).toContainText('Allowed once');
  await button(app, 'Outside text').click();
  await audit(app, app.getByRole('dialog').getByText('From 127.0.0.1'));
  await app.keyboard.press('Escape');
  await say(app, '/new');
  await expect(button(app, 'Outside text')).toBeHidden();
});

test('a change of instructions is a proposal, answered in the quick chat or in Activity', async ({
  app,
  model,
  home,
}) => {
  const read = (name: string) => readFileSync(join(home.workspace, name), 'utf8');
  const before = [read('SOUL.md'), read('USER.md')];
  model.next({ calls: [write('SOUL.md', 'Be salty.\u200B'), write('USER.md', 'Likes spam.')] }, 'Proposed');
  await say(app, 'Learn from it');
  await expectReply(app, 'Proposed');
  await expect(proposal(app, 'SOUL.md').getByRole('insertion')).toHaveText('Be salty.U+200B');
  await audit(app, sidebar(app).getByRole('img', { name: '2 waiting' }));
  expect([read('SOUL.md'), read('USER.md')]).toEqual(before);

  await app.getByRole('button', { name: /^Activity/ }).click();
  await audit(app, proposal(app, 'USER.md').getByText('From “Read the tides”'));
  await button(proposal(app, 'USER.md'), 'Dismiss').click();
  await expect(sidebar(app).getByRole('img', { name: '1 waiting' })).toBeVisible();

  await app.goto(`${home.url}/?view=quick`);
  await expect(app.getByText('Answered')).toBeVisible();
  await button(app, 'Accept').click();
  await expect(app.getByText('Accepted', { exact: true })).toBeVisible();
  expect([read('SOUL.md'), read('USER.md')]).toEqual(['Be salty.\u200B', before[1]]);
});

test('what the chat wrote waits in Activity, and is kept singly or all at once', async ({ app, model }) => {
  const calls = [write('a/one.txt', '1'), write('b/two.txt', '2'), write('memory/2026-05-01.md', '- Tide is low\n')];
  model.next({ calls }, 'Noted');
  await say(app, 'Take notes');
  await expectReply(app, 'Noted');
  await button(app, 'Activity').click();
  await audit(app, app.getByText('- Tide is low'));
  await expect(button(app, 'Keep all 3')).toBeVisible();
  await app.getByRole('button', { name: /^Keep .*2026-05-01.md/ }).click();
  await button(app, 'Keep all 2').click();
  await expect(app.getByText('Nothing is waiting')).toBeVisible();
});
