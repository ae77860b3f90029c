import { defineConfig } from '@playwright/test';
import { findChromium } from './scripts/project.mjs';

export default defineConfig({
  // The desktop tests share one screen, one keyboard and one tray.
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: 'list',
  projects: [
    { name: 'start', testDir: 'e2e/desktop', testMatch: 'npm-start.spec.ts' },
    {
      name: 'browser',
      testDir: 'e2e/browser',
      use: { launchOptions: { executablePath: await findChromium() }, screenshot: 'only-on-failure' },
    },
    { name: 'desktop', testDir: 'e2e/desktop', testIgnore: ['npm-start.spec.ts', 'packaged.spec.ts'] },
    { name: 'packaged', testDir: 'e2e/desktop', testMatch: ['story.spec.ts', 'packaged.spec.ts'] },
  ],
});
