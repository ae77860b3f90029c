import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src-*/**/*.test.ts', 'e2e/**/*.test.ts'],
    setupFiles: ['e2e/support/guards.ts'],
    testTimeout: 30_000,
    expect: { poll: { timeout: 10_000, interval: 20 } },
  },
});
