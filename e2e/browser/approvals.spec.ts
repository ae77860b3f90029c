import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { needsSandbox } from '../support/needs-sandbox.ts';
import { audit } from './audit.ts';
import { filesHolding } from './files.ts';
import { button, expect, expectReply, say, sidebar, test } from './fixture.ts';

const run = (command: string) => ({ calls: [['exec', { command, elevated: true }]] });
const row = (page: Page) => page.getByRole('button', { name: /^Run/ }).last();

test('a command asks on its row, shows its output live, and folds to one line', async ({ app, model, home }) => {
  await needsSandbox();
  const command = 'echo $((6 * 7)); until [ -e go ]; do sleep 0.05; done';
  model.next(run(command), 'Finished');
  await say(app, 'Run it');
  const question = app.getByRole('group', { name: /outside the sandbox/ });
  await expect(question.locator('pre').first()).toHaveText(command);
  await expect(question).toContainText(home.workspace);
  await expect(question.getByRole('list', { name: 'What it would touch' })).toBeVisible();
  await expect(row(app)).toContainText('Outside the sandbox');
  await button(app, 'Allow once').click();
  await expect(app.getByText('42', { exact: true })).toBeVisible();
  writeFileSync(join(home.workspace, 'go'), '');
  await expectReply(app, 'Finished');
  await expect(row(app)).toHaveAttribute('aria-expanded', 'false');
  await expect(row(app)).toContainText('Allowed once');
  await row(app).click();
  await expect(row(app)).toHaveAttribute('aria-expanded', 'true');
});

test('a denial is no failure, and a question follows the owner to other pages', async ({ app, model, home }) => {
  model.next(run('touch made'), { calls: [['read', { path: 'missing.txt' }]] }, 'Very well');
  await say(app, 'Try');
  await expect(sidebar(app).getByRole('img', { name: 'Needs you' })).toBeVisible();
  await button(app, 'New chat').click();
  await expect(app.getByText('From “Try”')).toBeVisible();
  await button(app, 'Skills').click();
  await button(app, 'Deny').click();
  await app.getByRole('button', { name: /^Try/ }).click();
  await expectReply(app, 'Very well');
  await expect(row(app)).toContainText('Denied');
  await expect(row(app)).not.toContainText('Failed');
  await expect(app.getByRole('button', { name: /^Read/ })).toContainText('Failed');
  expect(existsSync(join(home.workspace, 'made'))).toBe(false);
});

test('Always saves a rule, which Settings can revoke', async ({ app, model }) => {
  model.next(run('uname'), run('uname'), 'Twice');
  await say(app, 'Which system?');
  await expect(app.getByRole('definition').filter({ hasText: 'uname' })).toBeVisible();
  await button(app, 'Always').click();
  await expectReply(app, 'Twice');
  await button(app, 'Settings').click();
  await app.getByRole('button', { name: /^Revoke.*uname/ }).click();
  await expect(app.getByText('No rules yet')).toBeVisible();
});

test('without a sandbox the chat says so, and one answer covers a task', async ({ page, gateway, home, model }) => {
  home.configure({ agents: { defaults: { sandbox: { mode: 'off' } } } });
  await page.goto(await gateway.start());
  const plain = (command: string) => ({ calls: [['exec', { command }]] });
  model.next(plain('touch one'), plain('touch two'), 'Both made');
  await say(page, 'Make two');
  await expect(button(page, 'Allow for this task')).toBeEnabled();
  await audit(page, page.getByText('There is no sandbox here'));
  await button(page, 'Allow for this task').click();
  await expectReply(page, 'Both made');
  await expect(page.getByRole('button', { name: /^Run touch one/ })).toContainText('Allowed for this task');
  expect(existsSync(join(home.workspace, 'two'))).toBe(true);

  await button(page, 'Got it').click();
  await page.reload();
  await expectReply(page, 'Both made');
  await expect(page.getByText('There is no sandbox here')).toBeHidden();
  await button(page, 'Settings').click();
  await expect(page.getByRole('region', { name: 'Safety' })).toContainText('There is no sandbox');
  await audit(
    page,
    page
      .getByRole('region', { name: 'Security check' })
      .getByText(/^\w+ risk$/)
      .first(),
  );
});

test('a one-time code reaches the command, and is kept nowhere', async ({ app, model, home }) => {
  const code = 'otp-480913';
  const command = 'echo "length $(printf %s "$ONE_TIME_CODE" | wc -c | tr -d " ")"';
  model.next({ calls: [['exec', { command, elevated: true, code: 'your bank' }]] }, () => model.lastText());
  await say(app, 'Sign in');
  await button(app, 'Allow once').click();
  const field = app.getByRole('textbox', { name: 'One-time code' });
  await field.press('Enter');
  await expect(button(app, 'Deny')).toBeEnabled();
  await expect(button(app, 'Allow once')).toBeDisabled();
  await field.fill(code);
  await audit(app, field);
  await field.press('Enter');
  await expectReply(app, `length ${code.length}`);
  expect(await app.evaluate(() => document.body.innerHTML + JSON.stringify(localStorage))).not.toContain(code);
  expect(filesHolding(home.home, code)).toEqual([]);
});

test('the popup hides nothing, takes the oldest first, and ignores stray keys', async ({ app, model, home }) => {
  model.next(run(`echo safe\u202Etxt\u200B${'\n'.repeat(40)}touch last`), run('touch second'));
  await say(app, 'One');
  await expect(button(app, 'Deny')).toBeVisible();
  await button(app, 'New chat').click();
  await say(app, 'Two');
  await expect(sidebar(app).getByRole('img', { name: 'Needs you' })).toHaveCount(2);

  // With the clock stopped, a new request stays in its first moment.
  await app.clock.install({ time: 0 });
  await app.goto(`${home.url}/?view=approval`);
  await expect(app.getByText('1 of 2')).toBeVisible();
  await expect(app.locator('pre').first()).toHaveText('echo safeU+202EtxtU+200B touch last');
  await expect(app.getByText('Scroll to read all 41 lines').first()).toBeVisible();
  await expect(button(app, 'Deny')).toBeEnabled();
  await app.clock.pauseAt(600_000);
  for (const key of ['Enter', 'Space']) await app.keyboard.press(key);
  await expect(app.getByText('1 of 2')).toBeVisible();

  // Past the text that scrolls.
  for (const key of ['Tab', 'Tab']) await app.keyboard.press(key);
  await expect(button(app, 'Deny')).toBeFocused();
  await app.keyboard.press('Enter');
  await expect(app.locator('pre').first()).toHaveText('touch second');
  await expect(button(app, 'Allow once')).toBeDisabled();
  await app.clock.runFor(1000);
  await expect(button(app, 'Allow once')).toBeEnabled();
  await expect(app.locator('button:focus')).toHaveCount(0);
});
