import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { _electron, test as base, expect, type Page } from '@playwright/test';
import { electronProgram } from '../../scripts/project.mjs';
import { ROOT } from '../support/headless.ts';
import { createHome, listen } from '../support/home.ts';
import { startModelServer } from '../support/model-server.ts';
import { ON_TEST_DESKTOP } from './screen.ts';

export { filesHolding } from '../browser/files.ts';

export type Home = Awaited<ReturnType<typeof createHome>>;
export type Limpet = Awaited<ReturnType<typeof launchLimpet>>;
type Model = Awaited<ReturnType<typeof startModelServer>>;
type View = 'main' | 'quick' | 'approval';

interface LaunchOptions {
  env?: Record<string, string>;
  args?: string[];
  /** A copy of the packaged folder to run. */
  folder?: string;
}

export const PACKAGED = join(
  ROOT,
  'dist',
  process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`,
);
export const NO_SESSION_BUS = { DBUS_SESSION_BUS_ADDRESS: 'disabled:' };

const urlOf = (view: View) => (view === 'main' ? 'limpet://app/' : `limpet://app/?view=${view}`);

/** The display, but never a developer's own keyring. With a TERM, the app does not consult the login shell. */
export function desktopEnv(home: Home) {
  const { DISPLAY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS } = process.env;
  const XAUTHORITY = process.env.XAUTHORITY ?? join(homedir(), '.Xauthority');
  const bus = ON_TEST_DESKTOP ? { DBUS_SESSION_BUS_ADDRESS } : NO_SESSION_BUS;
  return { ...home.env, DISPLAY, WAYLAND_DISPLAY, XDG_RUNTIME_DIR, XAUTHORITY, TERM: 'xterm', ...bus };
}

async function launchLimpet(home: Home, { env, args = [], folder = PACKAGED }: LaunchOptions) {
  const packaged = test.info().project.name === 'packaged';
  const app = await _electron.launch({
    executablePath: packaged ? join(folder, 'limpet') : electronProgram(),
    args: packaged ? args : [ROOT, ...args],
    env: { ...desktopEnv(home), ...env },
    cwd: home.user,
    colorScheme: null,
  });
  const child = app.process();
  // Electron answers a page's objection to closing; Playwright would answer it a second time.
  app.context().on('dialog', () => {});

  const find = (view: View) => app.windows().find((page) => page.url() === urlOf(view));
  return {
    app,
    child,
    /** The exit code. */
    exited: once(child, 'exit').then(([code]) => code),

    async page(view: View = 'main'): Promise<Page> {
      await expect.poll(() => Boolean(find(view)), `the ${view} window opens`).toBe(true);
      return find(view) as Page;
    },

    /** How a window stands on the screen, or undefined if there is none. */
    window: (view: View = 'main') =>
      app.evaluate(({ BrowserWindow }, url) => {
        const window = BrowserWindow.getAllWindows().find(({ webContents }) => webContents.getURL() === url);
        return window && { ...window.getBounds(), visible: window.isVisible(), focused: window.isFocused() };
      }, urlOf(view)),

    async closeMainWindow() {
      await this.page();
      await app.evaluate(({ BrowserWindow }, url) => {
        for (const window of BrowserWindow.getAllWindows()) if (window.webContents.getURL() === url) window.close();
      }, urlOf('main'));
      await expect.poll(() => this.window()).toBeUndefined();
    },
  };
}

interface Fixtures {
  model: Model;
  /** Ready to chat with `model`. */
  home: Home;
  /** At first run. */
  newHome: Home;
  /** Chromium's proxy. Whatever the app asks of another computer ends here, and fails the test unless it is taken out. */
  outside: { flag: string; requests: string[] };
  launch(home: Home, options?: LaunchOptions): Promise<Limpet>;
  /** Starts the app as a launcher would, with no debugger attached. */
  launchPlainly(home: Home): { exited: Promise<number>; errors(): string };
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async model({}, use) {
    const model = await startModelServer();
    await use(model);
    await model.close();
  },
  async home({ model }, use) {
    const home = await createHome({ model });
    await use(home);
    await home.remove();
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  async newHome({}, use) {
    const home = await createHome();
    await use(home);
    await home.remove();
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  async outside({}, use) {
    const requests: string[] = [];
    const proxy = await listen((request, response) => {
      requests.push(request.url);
      response.writeHead(502).end();
    });
    proxy.server.on('connect', (request, socket) => {
      requests.push(request.url);
      socket.destroy();
    });
    await use({ flag: `--proxy-server=${proxy.url}`, requests });
    await proxy.close();
    expect(requests, 'requests to other computers').toEqual([]);
  },
  // These name both homes so that the app has ended before its home is removed.
  async launch({ outside, home: _home, newHome: _newHome }, use) {
    const launched: Limpet[] = [];
    await use(async (home, options = {}) => {
      const limpet = await launchLimpet(home, { ...options, args: [...(options.args ?? []), outside.flag] });
      launched.push(limpet);
      return limpet;
    });
    for (const { app } of launched) await app.close();
  },
  async launchPlainly({ outside, home: _home, newHome: _newHome }, use) {
    const stops: (() => Promise<unknown>)[] = [];
    await use((home) => {
      const child = spawn(electronProgram(), [ROOT, '--no-sandbox', outside.flag], { env: desktopEnv(home) });
      const exited = once(child, 'exit').then(([code]) => code);
      let errors = '';
      child.stderr.on('data', (data) => {
        errors += data;
      });
      stops.push(() => (child.kill('SIGKILL') ? exited : Promise.resolve()));
      return { exited, errors: () => errors };
    });
    for (const stop of stops) await stop();
  },
});

export const messageField = (page: Page) =>
  page.getByRole('textbox', { name: 'Message' }).or(page.getByRole('combobox', { name: 'Message' }));
export const messages = (page: Page) => page.getByLabel('Messages', { exact: true });
export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

export async function say(page: Page, text: string) {
  await messageField(page).fill(text);
  await messageField(page).press('Enter');
}

/** For a button whose window may be gone before Playwright has seen the end of the click. */
export async function clickToClose(page: Page, name: string) {
  await expect(button(page, name)).toBeEnabled();
  await button(page, name)
    .click()
    .catch((error) => expect(error.message).toContain('closed'));
}

export async function connectModel(page: Page, url: string, key: string) {
  await button(page, 'OpenAI-compatible server').click();
  await page.getByLabel('Server address').fill(url);
  await page.getByLabel('API key').fill(key);
  await button(page, 'Connect').click();
}

export async function openFile(page: Page, name: string) {
  await button(page, 'Memory').click();
  await page.getByRole('navigation', { name: 'Files' }).getByRole('button', { name }).click();
  return page.getByRole('textbox', { name });
}

/** One request over the page's own bridge. Resolves to the response frame. */
export const request = (page: Page, method: string, params = {}) =>
  page.evaluate(
    (frame) =>
      new Promise((resolve) => {
        window.limpet.onFrame((answer) => answer.id === frame.id && resolve(answer));
        window.limpet.send(frame);
      }),
    { type: 'req', id: crypto.randomUUID(), method, params },
  );

/** A turn through the HTTP API, which needs no window. */
export const askOverHttp = (home: Home, content: string) =>
  fetch(`${home.url}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${home.token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ model: 'limpet', messages: [{ role: 'user', content }] }),
  }).then((response) => response.text());

export const isServing = (home: Home) =>
  fetch(`${home.url}/readyz`).then(
    ({ ok }) => ok,
    () => false,
  );

export function writeProgram(path: string, script: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}
