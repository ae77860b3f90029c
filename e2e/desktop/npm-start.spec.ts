import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { ROOT } from '../support/headless.ts';
import { askOverHttp, type Home, isServing, test, writeProgram } from './fixture.ts';

test.skip(process.platform !== 'linux', 'it starts from the display variables of Linux');

const ROUTES: Record<string, (home: Home) => Record<string, string>> = {
  'there is no display': () => ({}),
  'there is no Electron binary': (home) => ({ DISPLAY: 'unused', ELECTRON_OVERRIDE_DIST_PATH: home.user }),
  'Electron did not start': (home) => {
    writeProgram(join(home.user, 'electron'), 'echo "error while loading shared libraries" >&2; exit 127');
    return { DISPLAY: 'unused', ELECTRON_OVERRIDE_DIST_PATH: home.user };
  },
};

for (const [reason, arrange] of Object.entries(ROUTES)) {
  test(`when ${reason}, npm start says so and serves the browser`, async ({ home }) => {
    const env = { ...home.env, ...arrange(home) };
    const child = spawn(process.execPath, [join(ROOT, 'scripts', 'start.mjs')], { env });
    const exited = once(child, 'exit');
    let printed = '';
    child.stdout.on('data', (data) => {
      printed += data;
    });
    try {
      await expect.poll(() => printed).toContain(`${home.url}/#token=${home.token}`);
      expect(printed).toContain(`The desktop app cannot run here: ${reason}`);
      expect(printed).not.toContain('Installing');
      expect(await (await fetch(home.url)).text()).toContain('<title>Limpet</title>');
      expect(await askOverHttp(home, 'Hello')).toContain('OK');
    } finally {
      child.kill('SIGTERM');
    }
    expect(await exited).toEqual([0, null]);
    expect(await isServing(home)).toBe(false);
  });
}
