import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { audit } from './audit.ts';
import { button, expect, expectReply, openInEditor, say, test, writeSkill } from './fixture.ts';

const openSoul = (page: Page) => openInEditor(page, 'SOUL.md');

test('an edit outlives navigation and a reload, and the next request has it', async ({ app, model }) => {
  const editor = await openSoul(app);
  await editor.fill('# Speak like a pirate');
  await button(app, 'Settings').click();
  app.once('dialog', (dialog) => dialog.accept());
  await app.reload();
  await expect(await openSoul(app)).toHaveText('# Speak like a pirate');
  await app.getByRole('radio', { name: 'Preview' }).click();
  await expect(app.getByRole('heading', { name: 'Speak like a pirate' })).toBeVisible();
  await app.keyboard.press('ControlOrMeta+s');
  await expect(app.getByText('Saved', { exact: true })).toBeVisible();

  await button(app, 'New chat').click();
  await say(app, 'Hello');
  await expectReply(app, 'OK');
  expect(JSON.stringify(model.requests[0])).toContain('Speak like a pirate');
});

test('a change on disk is loaded when clean, and is a choice when not', async ({ app, home }) => {
  const path = join(home.workspace, 'SOUL.md');
  const editor = await openSoul(app);
  await expect(editor).toBeVisible();
  writeFileSync(path, 'First\nfrom outside');
  await expect(editor).toContainText('from outside');

  await editor.press('ControlOrMeta+End');
  await editor.pressSequentially(' and mine');
  writeFileSync(path, 'Their second');
  await expect(app.getByText('changed while you were editing')).toBeVisible();
  await expect(editor).toContainText(/Their second.*and mine/);
  await app.keyboard.press('ControlOrMeta+s');
  expect(readFileSync(path, 'utf8')).toBe('Their second');
  await button(app, 'Keep mine').click();
  await expect(app.getByText('Saved', { exact: true })).toBeVisible();
  expect(readFileSync(path, 'utf8')).toBe('First\nfrom outside and mine');

  await editor.fill('Mine again');
  writeFileSync(path, 'Their third');
  await button(app, 'Use theirs').click();
  await expect(editor).toHaveText('Their third');
});

test('an earlier version is compared, and restored into the editor', async ({ app, home, model }) => {
  const path = join(home.workspace, 'SOUL.md');
  await (await openSoul(app)).fill('Be brief.');
  await button(app, 'Save').click();
  await expect(app.getByText('Saved', { exact: true })).toBeVisible();
  model.next({ calls: [['write', { path, content: 'Be wordy.' }]] }, 'Rewritten');
  await button(app, 'New chat').click();
  await say(app, 'Change your ways');
  await expectReply(app, 'Rewritten');

  const editor = await openSoul(app);
  await expect(editor).toHaveText('Be wordy.');
  await button(app, 'History').click();
  await app.getByRole('button', { name: 'By Limpet' }).click();
  await expect(app.getByText('This is what the editor holds now')).toBeVisible();
  await expect(button(app, 'Restore')).toBeDisabled();
  await app.getByRole('button', { name: 'By you' }).first().click();
  await expect(app.getByRole('deletion')).toHaveText('Be wordy.');
  await expect(app.getByRole('insertion')).toHaveText('Be brief.');
  await audit(app, button(app, 'Restore'));
  await button(app, 'Restore').click();
  await expect(editor).toHaveText('Be brief.');
  expect(readFileSync(path, 'utf8')).toBe('Be wordy.');
  await button(app, 'Save').click();
  await expect.poll(() => readFileSync(path, 'utf8')).toBe('Be brief.');
});

test('skills are created, and a broken one says why', async ({ app, home }) => {
  await button(app, 'Skills').click();
  writeSkill(home, 'broken', '');
  await expect(app.getByRole('button', { name: /^broken/ })).toContainText(/description/i);
  await button(app, 'New skill').click();
  await app.getByLabel('Name').fill('Weekly report');
  await app.getByLabel('Description').fill('Write the Friday report');
  await button(app, 'Create').click();
  await expect(app.getByRole('textbox', { name: 'weekly-report' })).toContainText('Write the Friday report');
});
