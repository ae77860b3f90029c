import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { listen } from '../support/home.ts';
import { startModelServer } from '../support/model-server.ts';
import { needsSandbox } from '../support/needs-sandbox.ts';
import {
  button,
  clickToClose,
  connectModel,
  filesHolding,
  isServing,
  messageField,
  messages,
  NO_SESSION_BUS,
  openFile,
  say,
  test,
} from './fixture.ts';
import { needsTestDesktop, ON_TEST_DESKTOP, output, photograph, trayColour } from './screen.ts';

const KEY = 'sk-story-4f1c9a7e5b2d8036';

let model: Awaited<ReturnType<typeof startModelServer>>;
test.beforeEach(async () => {
  model = await startModelServer({ key: KEY });
});
test.afterEach(() => model.close());

test('a new user connects a model, chats, approves a command, undoes one, edits the soul, reads a page, and comes back', async ({
  launch,
  newHome: home,
}) => {
  needsTestDesktop();
  await needsSandbox();
  const limpet = await launch(home);
  const page = await limpet.page();

  await test.step('the first run asks for a model, tests the key and stores it in the keyring', async () => {
    await expect(page.getByRole('heading', { name: 'Choose a provider' })).toBeVisible();
    await expect.poll(trayColour).toBe('grey');
    await photograph('first-run');
    await connectModel(page, model.url, 'sk-wrong');
    await expect(page.getByText('Incorrect API key')).toBeVisible();
    await page.getByLabel('API key').fill(KEY);
    await button(page, 'Connect').click();
    await expect(messageField(page)).toBeVisible();
    await expect.poll(trayColour).toBe('teal');
    expect(await output('secret-tool', 'search', '--all', 'service', 'Limpet')).toContain(KEY);
  });

  await test.step('a command waits for the popup, and the reply is Markdown', async () => {
    const command = 'mkdir trips && echo made-$((6 * 7))';
    model.next(
      { calls: [['exec', { command, elevated: true }]] },
      { text: 'The folder is **ready**.\n\n- Lisbon\n- Porto', pieceMs: 20 },
    );
    await say(page, 'Make a folder for my trips');
    const popup = await limpet.page('approval');
    await expect(popup.getByText(command, { exact: true })).toBeVisible();
    await expect(popup.getByText(home.workspace, { exact: true })).toBeVisible();
    await expect.poll(trayColour).toBe('amber');
    await expect(button(popup, 'Allow once')).toBeEnabled();
    await photograph('approval');
    expect(existsSync(join(home.workspace, 'trips'))).toBe(false);

    await clickToClose(popup, 'Allow once');
    await expect(messages(page).locator('p strong')).toHaveText('ready');
    expect(existsSync(join(home.workspace, 'trips'))).toBe(true);
    expect(await limpet.window('approval')).toBeUndefined();
    const row = messages(page).getByRole('button', { name: 'Allowed once' });
    await expect(row).toHaveAttribute('aria-expanded', 'false');
    await row.click();
    await expect(messages(page)).toContainText('made-42');
  });

  await test.step('a command in the sandbox asks nothing, sees no private file, and is undone', async () => {
    const [plan, list] = [join(home.workspace, 'trips', 'plan.txt'), join(home.workspace, 'trips', 'list.txt')];
    writeFileSync(plan, 'Lisbon in May\n');
    writeFileSync(join(home.user, 'diary.txt'), 'Private');
    const command = `rm trips/plan.txt; echo Sunscreen > trips/list.txt; test -e ${home.user}/diary.txt || echo unseen`;
    model.next({ calls: [['exec', { command }]] }, () => `The diary is ${model.lastText()}`);
    await say(page, 'Tidy up');
    await expect(messages(page)).toContainText('The diary is unseen');
    expect([existsSync(plan), existsSync(list)]).toEqual([false, true]);

    const card = page.getByRole('article', { name: 'Changes to files' }).last();
    await card.getByRole('button', { name: /^plan.txt.*Deleted/ }).click();
    await expect(card.getByRole('deletion')).toHaveText('Lisbon in May');
    await photograph('changes');
    await card.getByRole('button', { name: 'Undo' }).click();
    await expect(card).toContainText('Undone');
    expect([readFileSync(plan, 'utf8'), existsSync(list)]).toEqual(['Lisbon in May\n', false]);
  });

  await test.step('edits to SOUL.md and USER.md reach the next reply', async () => {
    for (const [name, text] of [
      ['SOUL.md', 'Talk like a lighthouse keeper.'],
      ['USER.md', 'Call me Captain Ada.'],
    ]) {
      await (await openFile(page, name)).fill(text);
      await button(page, 'Save').click();
      await expect(page.getByText('Saved', { exact: true })).toBeVisible();
    }
    await page
      .getByRole('button', { name: /^Make a folder for my trips/ })
      .first()
      .click();
    model.next(
      (body) =>
        `Noted: ${JSON.stringify(body)
          .match(/lighthouse keeper|Captain Ada/g)
          ?.sort()
          .join(', ')}`,
    );
    await say(page, 'Who am I?');
    await expect(messages(page)).toContainText('Noted: Captain Ada, lighthouse keeper');
    await photograph('chat');
  });

  await test.step('a page on this computer is read after one question, and marks the chat', async () => {
    const html = '<title>Tides</title><article><h1>Tides</h1><p>High water is at <b>six</b> today.</p></article>';
    const site = await listen((_request, response) => response.setHeader('content-type', 'text/html').end(html));
    model.next({ calls: [['web_fetch', { url: site.url }]] }, 'I have read it.');
    await say(page, 'Look up the tides');
    await clickToClose(await limpet.page('approval'), 'Allow once');
    await expect(messages(page)).toContainText('I have read it.');
    await site.close();
    expect(model.lastText()).toContain('High water is at **six** today.');
    await expect(button(page, 'Outside text')).toBeVisible();
  });

  await test.step('closing the window leaves the assistant in the tray', async () => {
    await limpet.closeMainWindow();
    expect(await isServing(home)).toBe(true);
    await expect.poll(trayColour).toBe('teal');
    await limpet.app.close();
    expect(await limpet.exited).toBe(0);
  });

  await test.step('after a restart the chat is there, and the key works though it is in no file', async () => {
    expect(filesHolding(home.user, KEY)).toEqual([]);
    const again = await (await launch(home)).page();
    await expect(messages(again)).toContainText('I have read it.');
    model.next('Still here.');
    await say(again, 'Are you there?');
    await expect(messages(again)).toContainText('Still here.');
  });
});

test.afterAll(async () => {
  if (ON_TEST_DESKTOP) await output('secret-tool', 'clear', 'service', 'Limpet').catch(() => {});
});

test('with no keyring, the key goes to an owner-only file, and the owner is told', async ({
  launch,
  newHome: home,
}) => {
  const limpet = await launch(home, { env: NO_SESSION_BUS });
  const page = await limpet.page();
  await connectModel(page, model.url, KEY);
  await expect(page.getByText('not encrypted')).toBeVisible();
  await button(page, 'Continue').click();
  model.next('Hello there.');
  await say(page, 'Hello');
  await expect(messages(page)).toContainText('Hello there.');

  await limpet.app.close();
  const file = join(home.home, 'secrets.json');
  expect(filesHolding(home.user, KEY)).toEqual([file]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});
