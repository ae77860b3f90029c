import { execFileSync } from 'node:child_process';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loopbackServer, sandboxFor } from '../../../e2e/support/sandbox.ts';
import { findProgram } from '../../store/programs.ts';

test("Docker gets no network, no capabilities and none of the command's variables, and is told to remove it", async ({
  skip,
}) => {
  skip(process.platform === 'win32', 'Windows has no sandbox');
  const files = { 'bin/docker': '#!/bin/sh\necho "$@" >> "$HOME/calls"', 'a, "b"/f': '' };
  const { prepare, env, at, workspace } = sandboxFor({ files, settings: { backend: 'docker' } });
  env.PATH = at('bin');
  const folders = [
    { path: workspace, write: true },
    { path: at('a, "b"'), write: false },
  ];
  const launch = await prepare('true', { folders, env: { DOCKER_HOST: 'elsewhere' } });
  const odd = at('a, ""b""');
  expect(launch.env).toEqual(env);
  expect(launch.args).toEqual(
    expect.arrayContaining([
      '--network=none',
      '--cap-drop=ALL',
      `--user=${process.getuid()}:${process.getgid()}`,
      `--mount="type=bind","source=${workspace}","target=${workspace}"`,
      `--mount="type=bind","source=${odd}","target=${odd}","readonly"`,
    ]),
  );
  await launch.release();
  const name = launch.args.find((arg) => arg.startsWith('--name=')).slice(7);
  expect(execFileSync('tail', ['-1', at('calls')]).toString()).toBe(`rm --force ${name}\n`);
});

test('Podman confines a command in the same way, and leaves no container', async ({ skip }) => {
  skip(process.platform !== 'linux' || !findProgram('podman', process.env), 'Podman is not installed');
  const files = { 'diary.txt': 'canary', 'shop/keys/key': 'canary', 'shop/token': 'canary', 'shop/a/rc': 'rc' };
  const settings = { backend: 'podman', docker: { image: 'localhost/absent' } };
  const { sandbox, run, start, prepare, env, at, home } = sandboxFor({ files, settings });
  env.CONTAINERS_STORAGE_CONF = at('storage.conf');
  writeFileSync(at('storage.conf'), `[storage]\ndriver="vfs"\ngraphroot="${home}/images"\nrunroot="${home}/run"`);
  // By default it asks for higher limits than a small machine has.
  env.CONTAINERS_CONF = at('containers.conf');
  writeFileSync(at('containers.conf'), '[containers]\ndefault_ulimits=["nofile=1024:1024","nproc=1024:1024"]');
  const shell = (script) => execFileSync('sh', ['-c', script], { env, stdio: 'pipe' }).toString();
  expect((await sandbox.status()).reason).toContain('podman pull localhost/absent');

  // An image of this computer's own programs, so that no registry is needed.
  shell(`programs=$(for p in sh grep sleep cat mv curl socat; do echo /usr/bin/$p; done)
    libraries=$(ldd $programs | grep -o '/[^ :]*lib[^ :]*' | sort -u)
    tar chf - $programs /bin/sh $libraries | podman import -q - localhost/limpet-test`);
  settings.docker.image = 'localhost/limpet-test';
  const { backend, reason } = await sandbox.status();
  skip(/OCI/.test(reason ?? ''), reason);
  expect(backend).toBe('podman');

  const { url, port } = await loopbackServer((request, response) => response.end(request.headers.key));
  const reach = {
    cwd: at('shop'),
    folders: [{ path: at('shop'), write: true }],
    hidden: ['shop/keys', 'shop/token'].map(at),
    readOnly: [at('shop/a/rc')],
    loopbackPorts: [port],
    mayConnect: () => true,
    secrets: [{ variable: 'KEY', value: 'made-up', hosts: [`localhost:${port}`] }],
  };
  const command = `exec 2>/dev/null; grep -rh canary "${home}"; echo $HOME; (echo x > a/rc) || mv a b || cat a/rc; echo > made
    grep CapEff /proc/self/status; curl -s -H "Key: $KEY" ${url}`;
  expect(await run(command, reach)).toBe(`${home}\nrcCapEff:\t0000000000000000\nmade-up`);
  expect(statSync(at('shop/made')).uid).toBe(process.getuid());

  const { child, output } = start(await prepare('echo > started; sleep 600', reach));
  await expect.poll(() => existsSync(join(at('shop'), 'started'))).toBe(true);
  process.kill(-child.pid, 'SIGKILL');
  await output;
  expect(shell('podman ps --all --quiet')).toBe('');
});
