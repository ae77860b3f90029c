import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '..', '..');
export const CLI = join(ROOT, 'out', 'main', 'cli.js');

/** Runs the built `limpet gateway run` for a home from `createHome`, until it has printed its sign-in link. */
export async function startHeadless(home, env = {}) {
  const child = spawn(process.execPath, [CLI, 'gateway', 'run', '--link'], { env: { ...home.env, ...env } });
  const exited = once(child, 'exit');
  let output = '';
  const link = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (data) => {
        output += data;
        const found = /http:\S+#token=\S+(?=\n)/.exec(output);
        if (found) resolve(found[0]);
      });
    }
    exited.then(() => reject(new Error(`The gateway exited:\n${output}`)));
  });
  return {
    link,
    pid: child.pid,
    output: () => output,
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}
