import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as base, expect, type Page } from '@playwright/test';
import { startHeadless } from '../support/headless.ts';
import { createHome } from '../support/home.ts';
import { startModelServer } from '../support/model-server.ts';

export { expect };

type Home = Awaited<ReturnType<typeof createHome>>;
type Model = Awaited<ReturnType<typeof startModelServer>>;

export const KEY = 'sk-made-up-for-tests';

/** One model that sees and has a price, and one that thinks. */
const TWO_MODELS = {
  models: {
    providers: {
      mock: {
        models: [
          { id: 'mock-1', name: 'Mock', contextWindow: 200_000, input: ['text', 'image'], cost: { input: 30 } },
          { id: 'sage', name: 'Sage', contextWindow: 32_000, reasoning: true },
        ],
      },
    },
  },
};

interface Fixtures {
  needsBrowser: undefined;
  /** False leaves Limpet at its first run. */
  hasModel: boolean;
  model: Model;
  home: Home;
  /** The built gateway, not started yet. */
  gateway: { start(): Promise<string>; stop(): Promise<unknown> };
  /** A page that is signed in to it. */
  app: Page;
}

export const test = base.extend<Fixtures>({
  needsBrowser: [
    async ({ launchOptions }, use) => {
      test.skip(!launchOptions.executablePath, 'No Chromium or Chrome was found on PATH.');
      await use(undefined);
    },
    { auto: true },
  ],
  hasModel: [true, { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async model({}, use) {
    const model = await startModelServer({ key: KEY });
    await use(model);
    await model.close();
  },
  async home({ model, hasModel }, use) {
    const home = await createHome(hasModel ? { model, config: TWO_MODELS } : {});
    await use(home);
    await home.remove();
  },
  async gateway({ home }, use) {
    let running: Awaited<ReturnType<typeof startHeadless>> | undefined;
    const stop = async () => running?.stop();
    async function start() {
      running = await startHeadless(home);
      return running.link;
    }
    await use({ start, stop });
    await stop();
  },
  async app({ page, gateway }, use) {
    const failures: string[] = [];
    page.on('pageerror', (error) => failures.push(error.message));
    page.on('console', (line) => line.text().includes('Content Security Policy') && failures.push(line.text()));
    await page.goto(await gateway.start());
    await use(page);
    expect(failures).toEqual([]);
  },
});

export const composer = (page: Page) => page.getByRole('textbox', { name: 'Message', exact: true });
export const button = (page: Pick<Page, 'getByRole'>, name: string) => page.getByRole('button', { name, exact: true });
export const replies = (page: Page) => page.getByRole('article', { name: 'Limpet' });
export const questions = (page: Page) => page.getByRole('article', { name: 'You' });
export const sidebar = (page: Page) => page.getByRole('navigation', { name: 'Sidebar' });

export async function say(page: Page, text: string) {
  await composer(page).fill(text);
  await composer(page).press('Enter');
}

export async function expectReply(page: Page, text: string) {
  await expect(replies(page).last()).toContainText(text);
  await expect(button(page, 'Stop')).toBeHidden();
}

/** Holds a step of the model back until `open` is called. */
export function gate() {
  let open = () => {};
  const wait = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { wait, open };
}

/** Writes a transcript of alternating questions and answers, which a gateway lists at its first start. */
export function writeChat(home: Home, id: string, texts: string[], timestamp = Date.now()) {
  const folder = join(home.home, 'agents', 'main', 'sessions');
  const reply = {
    role: 'assistant',
    provider: 'mock',
    model: 'mock-1',
    stopReason: 'stop',
    usage: { cost: { total: 0 } },
  };
  const entries = texts.map((text, index) => ({
    type: 'message',
    id: `${id}-${index}`,
    parentId: index > 0 ? `${id}-${index - 1}` : null,
    timestamp,
    lead: '',
    message: { ...(index % 2 ? reply : { role: 'user' }), content: [{ type: 'text', text }], timestamp },
  }));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${id}.jsonl`), entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
}

export async function openInEditor(page: Page, name: string) {
  await page.getByRole('button', { name: /^Memory/ }).click();
  await page.getByRole('navigation', { name: 'Files' }).getByRole('button', { name }).click();
  return page.getByRole('textbox', { name });
}

export function writeSkill(home: Home, name: string, text: string) {
  mkdirSync(join(home.workspace, 'skills', name), { recursive: true });
  writeFileSync(join(home.workspace, 'skills', name, 'SKILL.md'), text);
}
