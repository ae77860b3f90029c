import { expect } from '@playwright/test';
import { button, isServing, type Limpet, messageField, messages, say, test } from './fixture.ts';
import {
  clickAt,
  clickTray,
  needsTestDesktop,
  output,
  photograph,
  pressKeys,
  trayColour,
  trayPixels,
} from './screen.ts';

const HOTKEY = 'ctrl+shift+space';

test.beforeEach(needsTestDesktop);

/** The menu has no window that a test can wait for, but it covers what was on the screen below the tray. */
async function chooseFromTrayMenu(position: number) {
  const below = () =>
    output('import', '-silent', '-window', 'root', '-crop', '20x40+1400+120', '-format', '%#', 'info:');
  const before = await below();
  await clickTray('right');
  await expect.poll(below).not.toBe(before);
  await photograph('tray-menu');
  await pressKeys(...Array(position).fill('Down'), 'Return');
  await expect.poll(below).toBe(before);
}

const expectQuickChat = (limpet: Limpet, visible: boolean) =>
  expect.poll(() => limpet.window('quick')).toMatchObject({ visible, focused: visible });

test('the icon shows work, and the menu opens the settings and the activity, starts a chat and quits', async ({
  launch,
  home,
  model,
}) => {
  const limpet = await launch(home);
  const page = await limpet.page();
  await expect(messageField(page)).toBeVisible();
  await expect.poll(trayColour).toBe('teal');
  const idle = await trayPixels();
  const looksIdle = async () => idle.equals(await trayPixels());
  const reply = Promise.withResolvers();
  model.next({ wait: reply.promise, text: 'Finished.' });
  await say(page, 'Take your time');
  await expect.poll(looksIdle).toBe(false);
  reply.resolve(undefined);
  await expect.poll(looksIdle).toBe(true);

  await limpet.closeMainWindow();
  await chooseFromTrayMenu(5);
  const reopened = await limpet.page();
  await expect(reopened.getByRole('heading', { name: 'Settings', exact: true })).toBeVisible();
  await chooseFromTrayMenu(4);
  await expect(reopened.getByRole('heading', { name: 'Activity', exact: true })).toBeVisible();
  await chooseFromTrayMenu(3);
  await expect(messageField(reopened)).toBeVisible();
  await expect(reopened.getByRole('main')).not.toContainText('Finished.');
  await chooseFromTrayMenu(6);
  expect(await limpet.exited).toBe(0);
});

test('the tray chat opens by click and hotkey, hides on blur, and hands over', async ({ launch, home, model }) => {
  const limpet = await launch(home, { args: ['--hidden'] });
  await expect.poll(trayColour).toBe('teal');
  await clickTray();
  const quick = await limpet.page('quick');
  await expectQuickChat(limpet, true);
  expect(await limpet.window('quick')).toMatchObject({ width: 420, height: 560 });

  model.next('High tide is at **six**.');
  await expect(messageField(quick)).toBeFocused();
  await output('xdotool', 'type', 'When is high tide?\n');
  await expect(messages(quick).getByText('High tide is at six.')).toBeVisible();
  await photograph('tray-chat');

  for (const key of [HOTKEY, 'Escape']) {
    await pressKeys(key);
    await expectQuickChat(limpet, false);
    await pressKeys(HOTKEY);
    await expectQuickChat(limpet, true);
  }
  await clickTray();
  await expectQuickChat(limpet, false);
  await pressKeys(HOTKEY);
  await expectQuickChat(limpet, true);

  await button(quick, 'Open in main window').click();
  await expect(messages(await limpet.page())).toContainText('High tide is at six.');
  await expectQuickChat(limpet, false);

  await expect.poll(() => limpet.window()).toMatchObject({ focused: true });
  await pressKeys(HOTKEY);
  await expectQuickChat(limpet, true);
  const { x, y } = await limpet.window();
  await clickAt(x + 120, y + 400);
  await expectQuickChat(limpet, false);
});

test('a hotkey that is taken or invalid is shown, and another works at once', async ({ launch, home, newHome }) => {
  const rival = await launch(newHome);
  await expect((await rival.page()).getByText('Welcome to Limpet')).toBeVisible();
  const limpet = await launch(home);
  const page = await limpet.page();
  await expect(page.getByText('is taken by another program')).toBeVisible();

  for (const hotkey of ['Alt+Nonsense', 'Space']) {
    home.configure({ desktop: { hotkey } });
    await expect(page.getByText(`"${hotkey}" is not valid`)).toBeVisible();
  }
  home.configure({ desktop: { hotkey: 'Alt+Shift+L' } });
  await expect(page.getByText('The hotkey')).toBeHidden();
  await pressKeys('alt+shift+l');
  await expectQuickChat(limpet, true);
  expect(await isServing(home)).toBe(true);
});

test('a reply that nobody is watching is notified, and a click opens its chat', async ({ launch, home, model }) => {
  const displayed = () => output('dunstctl', 'count', 'displayed');
  await output('dunstctl', 'close-all');
  const limpet = await launch(home);
  const page = await limpet.page();
  await expect.poll(() => limpet.window()).toMatchObject({ focused: true });
  await say(page, 'Hello');
  await expect(messages(page)).toContainText('OK');
  expect(await displayed()).toBe('0');

  const reply = Promise.withResolvers();
  model.next({ wait: reply.promise, text: 'The ferry leaves at nine & costs <5.' });
  await say(page, 'Find the ferry');
  await expect.poll(() => model.requests).toHaveLength(2);
  await button(page, 'New chat').click();
  await limpet.closeMainWindow();
  reply.resolve(undefined);
  await expect.poll(displayed).toBe('1');
  await photograph('notification');
  await output('dunstctl', 'action');
  await expect(messages(await limpet.page())).toContainText('The ferry leaves at nine');
});
