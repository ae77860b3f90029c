import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { startHeadless } from '../support/headless.ts';
import { listen } from '../support/home.ts';
import {
  button,
  clickToClose,
  filesHolding,
  isServing,
  messageField,
  messages,
  openFile,
  say,
  test,
  writeProgram,
} from './fixture.ts';
import { hasWindowNamed, needsTestDesktop, photograph, pressKeys } from './screen.ts';

test('a second launch shows the closed window where it was, and Quit is in the window', async ({
  launch,
  launchPlainly,
  home,
}) => {
  const limpet = await launch(home);
  await expect(messageField(await limpet.page())).toBeVisible();
  const bounds = { x: 100, y: 120, width: 900, height: 600 };
  await limpet.app.evaluate(({ BrowserWindow }, bounds) => BrowserWindow.getAllWindows()[0].setBounds(bounds), bounds);
  await expect.poll(() => limpet.window()).toMatchObject(bounds);
  await limpet.closeMainWindow();
  const processes = () => limpet.app.evaluate(({ app }) => app.getAppMetrics().map(({ type }) => type));
  await expect.poll(processes, "the window's process ends").not.toContain('Tab');

  const second = launchPlainly(home);
  expect(await second.exited).toBe(0);
  expect(second.errors()).not.toContain('could not start');
  const page = await limpet.page();
  await expect(messageField(page)).toBeVisible();
  await expect.poll(() => limpet.window()).toMatchObject({ ...bounds, visible: true });
  expect(statSync(join(home.home, 'desktop')).mode & 0o777).toBe(0o700);

  await clickToClose(page, 'Quit Limpet');
  expect(await limpet.exited).toBe(0);
  expect(await isServing(home)).toBe(false);
});

for (const signal of ['SIGTERM', 'SIGINT'] as const) {
  test(`${signal} closes the gateway cleanly, and unsaved text is there next time`, async ({ launch, home }) => {
    const limpet = await launch(home);
    await (await openFile(await limpet.page(), 'SOUL.md')).fill('Half a thought');
    limpet.child.kill(signal);
    expect(await limpet.exited).toBe(0);
    // SQLite removes this file when it is closed in good order.
    expect(existsSync(join(home.home, 'state.sqlite-wal'))).toBe(false);
    await expect(await openFile(await (await launch(home)).page(), 'SOUL.md')).toHaveText('Half a thought');
  });
}

test('unsaved text outlives the window, and so does the app a crash of its page', async ({
  launch,
  launchPlainly,
  home,
}) => {
  const limpet = await launch(home);
  await (await openFile(await limpet.page(), 'SOUL.md')).fill('Half a thought');
  await limpet.closeMainWindow();
  await launchPlainly(home).exited;
  await expect(await openFile(await limpet.page(), 'SOUL.md')).toHaveText('Half a thought');

  await limpet.app.evaluate(({ webContents }) =>
    process.kill(webContents.getAllWebContents()[0].getOSProcessId(), 'SIGKILL'),
  );
  await expect.poll(() => limpet.app.windows()).toEqual([]);
  await launchPlainly(home).exited;
  const page = await limpet.page();
  await expect(messageField(page)).toBeVisible();
  await Promise.all([page.waitForEvent('load'), page.evaluate(() => location.reload())]);
  await say(page, 'Hello');
  await expect(messages(page)).toContainText('OK');
});

test('the shortcuts to paste, zoom and quit work', async ({ launch, home }) => {
  needsTestDesktop();
  const limpet = await launch(home);
  const page = await limpet.page();
  await messageField(page).fill('ebb');
  await expect.poll(() => limpet.window()).toMatchObject({ focused: true });
  await pressKeys('ctrl+a', 'ctrl+x', 'ctrl+v', 'ctrl+v', 'ctrl+equal');
  await expect(messageField(page)).toHaveValue('ebbebb');
  await expect.poll(() => page.evaluate(() => devicePixelRatio)).toBeGreaterThan(1);
  await pressKeys('ctrl+q');
  expect(await limpet.exited).toBe(0);
});

test("a window's first paint is the page's own background, light or dark", async ({ launch, home }) => {
  const limpet = await launch(home);
  const page = await limpet.page();
  await expect(messageField(page)).toBeVisible();
  for (const theme of ['dark', 'light'] as const) {
    await limpet.app.evaluate(
      ({ nativeTheme }, themeSource) => void Object.assign(nativeTheme, { themeSource }),
      theme,
    );
    await page.waitForFunction((theme) => matchMedia(`(prefers-color-scheme: ${theme})`).matches, theme);
    const painted = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const hex = Buffer.from(painted.match(/\d+/g).map(Number)).toString('hex').toUpperCase();
    const behind = () =>
      limpet.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBackgroundColor());
    await expect.poll(behind).toBe(`#${hex}`);
  }
});

test('a taken port is shown, and the window still chats', async ({ launch, home }) => {
  const other = await listen();
  home.configure({ gateway: { port: other.port } });
  const page = await (await launch(home)).page();
  await expect(page.getByText(`${other.port}`)).toBeVisible();
  await say(page, 'Hello');
  await expect(messages(page)).toContainText('OK');
  await other.close();
});

test('a failure to start is explained in a dialog', async ({ launchPlainly, home }) => {
  needsTestDesktop();
  const headless = await startHeadless(home);
  try {
    const app = launchPlainly(home);
    await expect.poll(() => hasWindowNamed('Limpet')).toBe(true);
    expect(app.errors()).toContain('already running');
    await photograph('failure');
    await expect.poll(() => pressKeys('Return').then(() => hasWindowNamed('Limpet'))).toBe(false);
    expect(await app.exited).toBe(1);
  } finally {
    await headless.stop();
  }
});

test('"Start at login" writes an entry that starts Limpet in the tray', async ({ launch, home }) => {
  const limpet = await launch(home);
  const page = await limpet.page();
  const entry = join(home.user, '.config', 'autostart', 'limpet.desktop');
  await button(page, 'Settings').click();
  await page.getByRole('switch', { name: 'Start at login' }).click();
  await expect.poll(() => existsSync(entry)).toBe(true);
  const [program, folder, ...args] = [...readFileSync(entry, 'utf8').matchAll(/"(.*?)"/g)].map((match) => match[1]);
  expect([program, folder]).toEqual(await limpet.app.evaluate(({ app }) => [process.execPath, app.getAppPath()]));
  await limpet.app.close();

  const atLogin = await launch(home, { args });
  await expect.poll(() => isServing(home)).toBe(true);
  expect(await atLogin.window()).toBeUndefined();
  home.configure({ desktop: { startAtLogin: false } });
  await expect.poll(() => existsSync(entry)).toBe(false);
});

const FROM_LAUNCHER = { TERM: '', PATH: '/usr/bin:/bin' };

test("started with a bare PATH, commands and skills find the login shell's programs", async ({
  launch,
  home,
  model,
}) => {
  writeProgram(join(home.user, 'brew', 'tide-table'), 'echo High water at six');
  writeFileSync(join(home.user, '.profile'), 'echo Welcome back; export PATH="$HOME/brew:$PATH"');
  mkdirSync(join(home.home, 'skills', 'tides'), { recursive: true });
  writeFileSync(
    join(home.home, 'skills', 'tides', 'SKILL.md'),
    '---\nname: tides\ndescription: Reads the almanac\nmetadata: {"openclaw": {"requires": {"bins": ["tide-table"]}}}\n---\nRun it.',
  );
  const limpet = await launch(home, { env: { ...FROM_LAUNCHER, SHELL: '/bin/sh' } });
  const page = await limpet.page();
  model.next({ calls: [['exec', { command: 'tide-table', elevated: true }]] }, () => model.lastText());
  await say(page, 'When is high tide?');
  await clickToClose(await limpet.page('approval'), 'Allow once');
  await expect(messages(page)).toContainText('High water at six');
  expect(JSON.stringify(model.requests[0])).toContain('Reads the almanac');
});

test('a login shell that hangs is given up on', async ({ launch, home }) => {
  const shell = join(home.user, 'stuck-shell');
  writeProgram(shell, 'exec sleep 600');
  const page = await (await launch(home, { env: { ...FROM_LAUNCHER, SHELL: shell } })).page();
  await say(page, 'Hello');
  await expect(messages(page)).toContainText('OK');
  await expect.poll(() => filesHolding(join(home.home, 'logs'), 'stuck-shell did not answer')).toHaveLength(1);
});
