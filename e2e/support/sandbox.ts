import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createSandbox } from '../../src-main/policy/sandbox/sandbox.ts';
import { listen } from './home.ts';

export async function loopbackServer(handler) {
  const server = await listen(handler);
  onTestFinished(server.close);
  return server;
}

/** A sandbox for a throwaway user whose home holds `files`, with a workspace inside Limpet's hidden folder. */
export function sandboxFor({ files = {}, settings = {}, platform = process.platform } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'limpet-')));
  const at = (path) => join(home, path);
  const workspace = at('.limpet/workspace');
  mkdirSync(workspace, { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text, { mode: 0o755 });
  }
  const env = { HOME: home, PATH: `${dirname(process.execPath)}:${process.env.PATH}` };
  const chosen = { mode: 'all', backend: 'system', docker: { image: 'localhost/limpet-test' }, ...settings };
  const sandbox = createSandbox({ folder: at('.limpet/sandbox'), env, settings: () => chosen, platform });
  onTestFinished(async () => {
    await sandbox.close();
    rmSync(home, { recursive: true, force: true });
  });
  const sessionId = randomUUID();
  const confinement = (command, more = {}) => ({
    command,
    cwd: workspace,
    env,
    sessionId,
    folders: [{ path: workspace, write: true }],
    hidden: [at('.limpet'), at('.ssh')],
    readOnly: [],
    loopbackPorts: [],
    mayConnect: () => false,
    secrets: [],
    ...more,
  });

  function start(launch) {
    const stdio = ['ignore', 'pipe', 'pipe', ...launch.descriptors];
    const child = spawn(launch.file, launch.args, { env: launch.env, stdio, detached: true });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    const ended = once(child, 'close').then(launch.release);
    return { child, output: ended.then(() => output.trim()) };
  }
  const prepare = (command, more = {}) => sandbox.prepare(confinement(command, more));
  const run = async (command, more = {}) => start(await prepare(command, more)).output;
  return { sandbox, home, at, workspace, env, sessionId, confinement, prepare, start, run };
}

/** The same, but skips the test where that sandbox does not work. */
export async function workingSandbox({ skip }, options = {}) {
  skip(process.platform !== 'linux', 'This needs Linux');
  const made = sandboxFor(options);
  const { backend, reason } = await made.sandbox.status();
  skip(backend === 'none', reason);
  return made;
}
