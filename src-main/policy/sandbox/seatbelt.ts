import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import type { Env } from '../../config/paths.ts';
import type { Backend, Job } from './backend.ts';
import { installedPrograms, realSearchPath } from './installed.ts';
import { confine, createLayers, type Layer, pins } from './layout.ts';
import { proxyVariables } from './script.ts';

const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/opt', '/nix/store', '/Applications', '/System/Library', '/System/Cryptexes'],
  ...['/System/Volumes/Preboot', '/Library/Apple', '/Library/Developer', '/Library/Frameworks', '/Library/Java'],
  ...['/Library/Fonts', '/private/etc', '/private/var/select', '/private/var/db/timezone', '/private/var/db/dyld'],
];
const SERVICE_DATA = ['/usr/local/var', '/opt/homebrew/var'];
const BASICS = [
  '(allow file-read* (literal "/") (literal "/etc") (literal "/tmp") (literal "/var"))',
  '(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK))',
  '(allow file-read* file-write-data (regex #"^/dev/(null|zero|u?random|dtracehelper|std(in|out|err)|fd(/[0-9]+)?)$"))',
];

/**
 * The library's rules for processes, services and the network. Its file rules cannot show a folder inside a hidden one
 * inside a granted one, so those are left out and written here.
 */
function baseProfile(allowLocalPorts: number[]): string {
  const open = { readConfig: undefined, writeConfig: undefined, needsNetworkRestriction: true };
  const line = wrapCommandWithSandboxMacOS({ ...open, command: 'true', binShell: '/bin/sh', allowLocalPorts });
  const profile = /sandbox-exec -p '(\(version 1\).*)\n; File read\n/s.exec(line)?.[1];
  if (!profile) throw new Error('The Seatbelt profile could not be made.');
  return profile.replaceAll(`'"'"'`, "'");
}

function rulesFor({ path, kind }: Layer): string[] {
  const filter = `(subpath ${JSON.stringify(path)})`;
  return [
    `(${kind === 'hide' ? 'deny' : 'allow'} file-read* ${filter})`,
    `(${kind === 'write' ? 'allow' : 'deny'} file-write* ${filter})`,
  ];
}

export function seatbelt(env: Env): Backend {
  async function launch({ confinement, home, temp, run, caches, proxy, writeScript }: Job) {
    // Every program on the computer can reach this port.
    const password = randomBytes(16).toString('hex');
    const port = await proxy.listen({ host: '127.0.0.1', port: 0 }, password);

    const programs = installedPrograms(env, home, confinement);
    const layers = createLayers();
    for (const path of [...SYSTEM, ...programs.shown, run]) layers.put({ path, kind: 'read' });
    for (const path of [temp, ...caches.map(({ source }) => source)]) layers.put({ path, kind: 'write' });
    // A rule, unlike a mount, also holds for a path that does not exist yet.
    confine(
      layers,
      { ...confinement, hidden: [...confinement.hidden, ...programs.hidden, ...SERVICE_DATA] },
      () => true,
    );
    const fixed = [...pins(layers), ...layers.list().flatMap(({ path, kind }) => (kind === 'write' ? [path] : []))];
    const profile = [
      baseProfile([port, ...confinement.loopbackPorts]),
      ...BASICS,
      // The last rule that matches decides.
      ...layers.list().flatMap(rulesFor),
      ...fixed.map((path) => `(deny file-write-unlink (literal ${JSON.stringify(path)}))`),
    ].join('\n');

    const variables = {
      ...Object.fromEntries(caches.map(({ variable, source }) => [variable, source])),
      GOCACHE: join(temp, 'go-build'),
      PATH: realSearchPath(confinement.env),
      // Loopback goes through the proxy too, where secrets are put in.
      ...proxyVariables(`http://limpet:${password}@127.0.0.1:${port}`, ''),
    };
    const script = writeScript({ run, temp, variables, bridges: [] }, confinement.env);
    const args = ['-p', profile, '/bin/sh', script];
    return { file: '/usr/bin/sandbox-exec', args, env: { PATH: '/usr/bin:/bin' }, descriptors: [] };
  }

  return {
    name: 'seatbelt',
    launch,
    explain: (output) => `sandbox-exec failed (${output}). It cannot run inside another sandbox.`,
  };
}
