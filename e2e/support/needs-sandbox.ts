import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from '@playwright/test';
import { createSandbox } from '../../src-main/policy/sandbox/sandbox.ts';

/** Skips a Playwright test where commands cannot be confined. */
export async function needsSandbox() {
  const home = mkdtempSync(join(tmpdir(), 'limpet-'));
  const sandbox = createSandbox({
    folder: join(home, 'sandbox'),
    env: { HOME: home, PATH: process.env.PATH },
    settings: () => ({ mode: 'all', backend: 'system', docker: { image: '' } }),
  });
  const { backend, reason } = await sandbox.status();
  await sandbox.close();
  rmSync(home, { recursive: true, force: true });
  test.skip(backend === 'none', reason);
}
