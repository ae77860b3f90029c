import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { needsSandbox } from '../support/needs-sandbox.ts';
import { audit } from './audit.ts';
import { button, expect, expectReply, replies, say, test } from './fixture.ts';

const card = (page: Page) => page.getByRole('article', { name: 'Changes to files' }).last();
const write = (path: string, content: string) => ['write', { path, content }];
const megabytes = (count: number) => randomBytes(count * 1024 * 1024);

test('a turn shows what it added, changed and deleted, and one button undoes it', async ({ app, model, home }) => {
  const at = (name: string) => join(home.workspace, name);
  writeFileSync(at('plan.txt'), 'Lisbon\nPorto\n');
  writeFileSync(at('photo.bin'), Buffer.from([0, 255, 0]));
  const calls = [write('list.txt', 'Hat'), write('plan.txt', 'Lisbon\nFaro\n'), ['delete', { path: 'photo.bin' }]];
  model.next({ calls }, 'Tidied');
  await say(app, 'Tidy up');
  await expect(card(app)).toContainText('Changed 3 files');
  await expect(app.getByRole('button', { name: /^Delete photo.bin/ })).toBeVisible();
  await expect(card(app).getByRole('button', { name: /^list.txt/ })).toContainText('Added');
  await app.getByRole('button', { name: /^plan.txt.*Changed/ }).click();
  await expect(app.getByRole('deletion')).toHaveText('Porto');
  await expect(app.getByRole('insertion')).toHaveText('Faro');
  await app.getByRole('button', { name: /^photo.bin.*Deleted/ }).click();
  await audit(app, app.getByText('This is not text'));

  await button(app, 'Undo').click();
  await expect(card(app)).toContainText('Undone');
  expect(readFileSync(at('plan.txt'), 'utf8')).toBe('Lisbon\nPorto\n');
  expect([existsSync(at('list.txt')), existsSync(at('photo.bin'))]).toEqual([false, true]);
  await app.reload();
  await expect(card(app)).toContainText('Undone');
  await expect(button(app, 'Undo')).toBeHidden();
});

test('a later edit is overwritten only when the owner says so', async ({ app, model, home }) => {
  for (const choice of ['Keep later edits', 'Overwrite']) {
    const [edited, untouched] = [join(home.workspace, `${choice}.txt`), join(home.workspace, 'other.txt')];
    writeFileSync(edited, 'First');
    model.next({ calls: [write(edited, 'Second'), write(untouched, 'New')] }, `Before ${choice}`);
    await say(app, 'Write');
    await expectReply(app, `Before ${choice}`);
    writeFileSync(edited, 'Mine');
    await button(app, 'Undo').click();
    await expect(app.getByRole('dialog', { name: '1 file was edited since' })).toContainText(`${choice}.txt`);
    if (choice === 'Overwrite') await audit(app, button(app, choice));
    await button(app, 'Cancel').click();
    expect([readFileSync(edited, 'utf8'), existsSync(untouched)]).toEqual(['Mine', true]);

    await button(app, 'Undo').click();
    await button(app, choice).click();
    await expect(card(app)).toContainText('Undone');
    expect(readFileSync(edited, 'utf8')).toBe(choice === 'Overwrite' ? 'First' : 'Mine');
    expect(existsSync(untouched)).toBe(false);
  }
});

test.describe('with little room for undo', () => {
  test.beforeEach(async ({ page, gateway, home }) => {
    home.configure({ undo: { maxMegabytes: 10 } });
    await page.goto(await gateway.start());
  });

  test('a file or a folder that is too large says that it has no undo', async ({ page, model, home }) => {
    await needsSandbox();
    writeFileSync(join(home.workspace, 'film.bin'), megabytes(3));
    model.next({ calls: [['exec', { command: 'rm film.bin' }]] }, 'Gone');
    await say(page, 'Remove it');
    await expect(card(page).getByRole('button', { name: /^film.bin/ })).toContainText('No undo');
    await expect(button(card(page), 'Undo')).toBeHidden();

    for (const name of ['a', 'b', 'c']) writeFileSync(join(home.workspace, name), megabytes(2));
    model.next({ calls: [['exec', { command: 'rm a' }], write('note.txt', 'Removed')] }, 'Gone too');
    await say(page, 'And this');
    await audit(page, card(page).getByText('that folder is too large to keep'));
  });

  test('the oldest changes expire', async ({ page, model, home }) => {
    for (const name of ['a', 'b', 'c', 'd', 'e', 'f']) {
      writeFileSync(join(home.workspace, name), megabytes(2));
      model.next({ calls: [['delete', { path: name }]] }, `Deleted ${name}`);
      await say(page, 'Delete');
      await expectReply(page, `Deleted ${name}`);
    }
    await page.setViewportSize({ width: 1280, height: 2000 });
    await expect(async () => {
      await page.reload();
      await expect(page.getByText('Too old to undo').first()).toBeVisible({ timeout: 3000 });
    }).toPass();
    await expect(button(card(page), 'Undo')).toBeVisible();
  });
});

test("a turn's cost is that of all its steps, and a turn that only reads has no card", async ({ app, model }) => {
  model.next({ calls: [['list', { path: '.' }]] }, 'Looked');
  await say(app, 'Look around');
  await expectReply(app, 'Looked');
  const ofChat = await app.getByTitle('Cost of this chat').innerText();
  await expect(replies(app).last()).toContainText(`K tokens · ${ofChat}`);
  await expect(card(app)).toBeHidden();
});
