import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { askOverHttp, button, clickToClose, isServing, messageField, messages, say, test } from './fixture.ts';
import { clickAt, needsTestDesktop, photograph, pressKeys } from './screen.ts';

const run = (command: string) => ({ calls: [['exec', { command, elevated: true }]] });
const touch = (name: string) => run(`touch ${name}`);

test('the popup leaves the focus where it was, and a stray key cannot answer it', async ({ launch, home, model }) => {
  needsTestDesktop();
  const limpet = await launch(home);
  const page = await limpet.page();
  model.next(touch('stray'), 'Left alone.');
  await say(page, 'Go');
  const popup = await limpet.page('approval');
  await expect(button(popup, 'Allow once')).toBeEnabled();
  await expect.poll(() => limpet.window('approval')).toMatchObject({ visible: true, focused: false, width: 480 });
  await pressKeys('Return', 'x');
  await expect(messageField(page)).toHaveValue('x');

  const title = await popup.getByRole('heading', { level: 2 }).boundingBox();
  const { x, y } = await limpet.window('approval');
  await clickAt(x + title.x + 5, y + title.y + 5);
  await expect.poll(() => limpet.window('approval')).toMatchObject({ focused: true });
  await pressKeys('Return', 'space', 'KP_Enter');

  await clickToClose(popup, 'Deny');
  await expect(messages(page)).toContainText('Left alone.');
  await expect(messages(page)).toContainText('Denied');
  expect(existsSync(join(home.workspace, 'stray'))).toBe(false);
});

test('"Allow once" asks again, and "Always" does not', async ({ launch, home, model }) => {
  const limpet = await launch(home);
  const page = await limpet.page();
  for (const [round, choice] of ['Allow once', 'Always', undefined].entries()) {
    model.next(run('uname'), () => `Round ${round}: ${model.lastText()}`);
    await say(page, 'Go');
    if (choice) await clickToClose(await limpet.page('approval'), choice);
    await expect(messages(page)).toContainText(`Round ${round}: Linux`);
    expect(await limpet.window('approval')).toBeUndefined();
  }
});

test('with no window open, the popup asks each question in turn and fits it', async ({ launch, home, model }) => {
  const limpet = await launch(home, { args: ['--hidden'] });
  await expect.poll(() => isServing(home)).toBe(true);
  model.next(touch('first'), touch(`second${'\ntrue'.repeat(8)}`));
  const first = askOverHttp(home, 'One');
  const popup = await limpet.page('approval');
  const second = askOverHttp(home, 'Two');
  await expect(popup.getByText('1 of 2')).toBeVisible();
  const fits = async () => {
    const { height } = await popup.getByRole('main').boundingBox();
    return Math.ceil(height) === (await limpet.window('approval')).height;
  };
  await expect.poll(fits).toBe(true);
  const short = await limpet.window('approval');
  await photograph('popup');

  await clickToClose(popup, 'Deny');
  await first;
  await expect.poll(async () => (await limpet.window('approval')).height).toBeGreaterThan(short.height);
  await expect.poll(fits).toBe(true);
  await clickToClose(popup, 'Allow once');
  await second;
  expect(await limpet.window('approval')).toBeUndefined();
  expect(['first', 'second'].filter((name) => existsSync(join(home.workspace, name)))).toEqual(['second']);
});
