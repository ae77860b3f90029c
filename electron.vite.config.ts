import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

// Everything but the native modules is bundled: one file loads far faster than a tree of packages.
export default defineConfig({
  main: {
    build: {
      rolldownOptions: {
        input: { desktop: 'src-main/desktop/main.ts', cli: 'src-main/cli/main.ts' },
        external: ['better-sqlite3', 'sqlite-vec', 'keytar', 'bufferutil', 'utf-8-validate'],
      },
    },
  },
  preload: {
    // A sandboxed preload cannot be an ES module.
    build: { rolldownOptions: { input: { index: 'src-preload/index.ts' }, output: { format: 'cjs' } } },
  },
  renderer: {
    root: 'src-renderer',
    plugins: [react()],
    build: { minify: true, rolldownOptions: { input: 'src-renderer/index.html' } },
  },
});
