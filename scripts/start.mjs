// `npm start`: installs and builds what is missing, then runs the desktop app, or failing that the gateway alone.
import { join } from 'node:path';
import {
  build,
  electronProgram,
  installIfMissing,
  isBuildStale,
  prepareDesktop,
  projectNode,
  root,
  run,
} from './project.mjs';

/** How Chromium ends when it has no usable display or sandbox. A missing library gives code 127. */
const CANNOT_START = ['SIGTRAP', 'SIGSEGV', 'SIGABRT'];
const START_UP_MS = 15_000;

async function runHeadless(reason) {
  console.log(`The desktop app cannot run here: ${reason}.\nStarting Limpet without it, for use in a browser.\n`);
  return run(projectNode, [join(root, 'out', 'main', 'cli.js'), 'gateway', 'run', '--link']);
}

async function runDesktop() {
  // Terminals inside other Electron apps may set this, which would turn Electron into plain Node.
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  // Chromium refuses to start as root with its sandbox.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const began = Date.now();
  const ending = await run(electronProgram(), [root, ...flags, ...process.argv.slice(2)], { env });
  const neverStarted =
    Date.now() - began < START_UP_MS && (ending.code === 127 || CANNOT_START.includes(ending.signal));
  return neverStarted ? runHeadless('Electron did not start, for the reason above') : ending;
}

await installIfMissing();
if (isBuildStale()) {
  console.log('Building.');
  await build();
}
const obstacle = prepareDesktop();
const { code } = await (obstacle ? runHeadless(obstacle) : runDesktop());
process.exit(code);
