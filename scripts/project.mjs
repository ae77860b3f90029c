// What `npm start` and `npm test` share. It runs before anything is installed, on Node 20, so it imports no package.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = join(dirname(fileURLToPath(import.meta.url)), '..');

const onWindows = process.platform === 'win32';
const modules = join(root, 'node_modules');

/** The Node version that the project needs, which it installs as a package. */
export const projectNode = join(modules, 'node', 'bin', onWindows ? 'node.exe' : 'node');

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

/** Runs a program in the project's folder. A signal is passed on to it, and ends this script once it has ended. */
export async function run(program, args, options = {}) {
  const child = spawn(program, args, { cwd: root, stdio: 'inherit', ...options });
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  let interrupted = false;
  const passOn = (signal) => {
    interrupted = true;
    // Windows tells the whole console, and there a kill cannot be caught.
    if (!onWindows) child.kill(signal);
  };
  for (const signal of signals) process.on(signal, passOn);
  const ending = await new Promise((resolve) => {
    child.on('error', (error) => {
      console.error(error.message);
      resolve({ code: 127, signal: null });
    });
    child.on('exit', (code, signal) => resolve({ code: code ?? 1, signal }));
  });
  for (const signal of signals) process.off(signal, passOn);
  if (interrupted) process.exit(ending.code);
  return ending;
}

/** Ends this script if the step fails. */
export async function must(what, step) {
  const { code } = await step;
  if (code === 0) return;
  console.error(`\n${what} failed. The reason is above.`);
  process.exit(code);
}

export function npm(...args) {
  const cli = process.env.npm_execpath;
  return cli?.endsWith('npm-cli.js') ? run(process.execPath, [cli, ...args]) : run('npm', args, { shell: onWindows });
}

/** Runs a package's command on the project's Node. */
export function runTool(name, command, args, env = {}) {
  const { bin } = readJson(join(modules, name, 'package.json'));
  const path = `${dirname(projectNode)}${delimiter}${process.env.PATH}`;
  return run(projectNode, [join(modules, name, bin[command]), ...args], {
    env: { ...process.env, PATH: path, ...env },
  });
}

function matchesLock() {
  const record = join(modules, '.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson(join(root, 'package-lock.json')).packages).every(([path, wanted]) => {
    if (path === '') return true;
    if (!installed[path]) return wanted.optional;
    return installed[path].version === wanted.version && existsSync(join(root, path));
  });
}

export async function installIfMissing() {
  if (!matchesLock()) {
    console.log('Installing packages. The first time, this takes a few minutes.');
    // `npm ci` empties node_modules, which may hold the Node that is running this.
    const command = existsSync(projectNode) ? ['install', '--no-save'] : ['ci'];
    await must('Installing', npm(...command, '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'));
  }
  // The binary comes from an install script, which an npm setting may have held back.
  if (!existsSync(projectNode)) await must('Installing Node', npm('rebuild', 'node', '--ignore-scripts=false'));
}

const SOURCES = [
  'src-main',
  'src-preload',
  'src-renderer',
  'electron.vite.config.ts',
  'package.json',
  'package-lock.json',
];
const OUTPUTS = ['main/desktop.js', 'main/cli.js', 'preload/index.cjs', 'renderer/index.html'];

/** A folder counts too, since its time changes when a file in it is deleted. */
function lastChange(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => lastChange(join(path, name))) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...inside);
}

export function isBuildStale() {
  const built = Math.min(...OUTPUTS.map((output) => lastChange(join(root, 'out', output))));
  return SOURCES.some((source) => lastChange(join(root, source)) > built);
}

export const build = () => must('Building', npm('run', '--silent', 'build', '--', '--logLevel', 'error'));

const ELECTRON_PROGRAM = { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' };

export const electronFolder = () => process.env.ELECTRON_OVERRIDE_DIST_PATH || join(modules, 'electron', 'dist');
export const electronProgram = () => join(electronFolder(), ELECTRON_PROGRAM[process.platform] ?? 'electron');

function hasDisplay() {
  if (onWindows) return true;
  if (process.platform === 'darwin') return !process.env.SSH_CONNECTION;
  return Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** Downloads Electron if it is needed. Returns why the desktop app cannot run here, or undefined if it can. */
export function prepareDesktop() {
  if (!hasDisplay()) return 'there is no display';
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH)
    return existsSync(electronProgram()) ? undefined : 'there is no Electron binary in ELECTRON_OVERRIDE_DIST_PATH';
  if (!existsSync(electronProgram())) console.log('Downloading Electron.');
  // It returns at once when the right version is there.
  const { status, stderr } = spawnSync(projectNode, [join(modules, 'electron', 'install.js')], { encoding: 'utf8' });
  return status === 0 ? undefined : `the Electron binary could not be downloaded (${stderr?.trim().split('\n')[0]})`;
}

export function findOnPath(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** The browser for tests: one on PATH, or else the one that `npx playwright install chromium` fetched. */
export async function findChromium() {
  const { chromium } = await import('@playwright/test');
  const own = chromium.executablePath();
  return findOnPath('chromium', 'chromium-browser', 'google-chrome') ?? (existsSync(own) ? own : undefined);
}
