import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { loopbackServer, sandboxFor } from '../../../e2e/support/sandbox.ts';
import { isInside } from '../../store/files.ts';
import { createLauncher } from './launcher.ts';
import { createScratch } from './scratch.ts';

function prepareOnMac({ at, env }, confinement) {
  const launcher = createLauncher({ scratch: createScratch(at('.limpet/sandbox')), env, platform: 'darwin' });
  onTestFinished(async () => void (await launcher.close()));
  return launcher.prepare({ backend: 'system', docker: { image: '' } }, confinement);
}

/** As Seatbelt reads it: the last rule that matches decides. */
function access(profile, path) {
  const rules = [...profile.matchAll(/^\((allow|deny) file-(read|write)\* \(subpath (".*")\)\)$/gm)];
  const last = (kind) => rules.findLast((rule) => rule[2] === kind && isInside(JSON.parse(rule[3]), path));
  return ['read', 'write'].filter((kind) => last(kind)?.[1] === 'allow').join(' ');
}

test.skipIf(process.platform === 'win32')('the profile allows the same files, and only its own ports', async () => {
  const user = sandboxFor();
  const { at, home, workspace, confinement, sessionId } = user;
  const folders = [home, workspace].map((path) => ({ path, write: true }));
  const reach = { folders, readOnly: [at('a "[b]"/hooks')], loopbackPorts: [4321] };
  const { file, args } = await prepareOnMac(user, confinement('true', reach));
  const profile = args[1];
  const expected = {
    [at('notes.txt')]: 'read write',
    [at('.ssh/key')]: '',
    [at('.limpet/limpet.json')]: '',
    [at('.limpet/workspace/f')]: 'read write',
    [at(`.limpet/sandbox/temp/${sessionId}/f`)]: 'read write',
    [at('.limpet/sandbox/temp/other/f')]: '',
    [at('a "[b]"/hooks/new')]: 'read',
    [args[3]]: 'read',
    '/usr/bin/git': 'read',
    '/Users/other/f': '',
  };
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, access(profile, path)]))).toEqual(expected);
  expect(file).toBe('/usr/bin/sandbox-exec');
  expect(profile).toMatch(/^\(version 1\)\n\(deny default/);
  expect(profile).not.toMatch(/\(allow (default|file-read\*|file-write\*)\)/);
  expect(profile).toContain(`(deny file-write-unlink (literal ${JSON.stringify(at('a "[b]"'))}))`);
  expect(profile.match(/^\(allow network.*/gm)).toEqual([
    expect.stringMatching(/^\(allow network-outbound \(remote ip "localhost:\d+"\)\)$/),
    '(allow network-outbound (remote ip "localhost:4321"))',
  ]);
});

test.skipIf(process.platform === 'win32')('its proxy serves only the command that knows the password', async () => {
  const user = sandboxFor();
  const { url } = await loopbackServer((_, response) => response.end('ok '));
  const command = `curl -s ${url}; curl -s -w '%{http_code}' -x "http://\${http_proxy#*@}" ${url}`;
  const { args, env } = await prepareOnMac(user, user.confinement(command, { mayConnect: () => true }));
  expect((await promisify(execFile)('/bin/sh', [args[3]], { env })).stdout).toBe('ok 407');
});
