import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import type { Env } from '../../config/paths.ts';
import type { Backend, Inside, Job } from './backend.ts';
import { openBridges } from './bridges.ts';
import { findTool } from './installed.ts';
import { type Mount, planMounts, RUN_FOLDER } from './mounts.ts';

type Engine = 'docker' | 'podman';

/** Elsewhere the engine runs in a virtual machine, which a socket of this computer's does not reach. */
const OFFLINE: Inside = { run: RUN_FOLDER, temp: '/tmp', variables: {}, bridges: [] };

/** Both engines read `--mount` as a line of CSV. */
const csv = (fields: string[]) => fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',');

function mountOption(engine: Engine, { path, kind, source = path, isFolder }: Mount): string {
  if (kind === 'blank' || (kind === 'hide' && isFolder))
    // Podman would fill it with a copy of what it is meant to hide.
    return csv(['type=tmpfs', `target=${path}`, 'tmpfs-mode=1777', ...(engine === 'podman' ? ['notmpcopyup'] : [])]);
  const access = kind === 'read' || kind === 'hide' ? ['readonly'] : [];
  return csv(['type=bind', `source=${kind === 'hide' ? '/dev/null' : source}`, `target=${path}`, ...access]);
}

export function container(engine: Engine, image: string, env: Env, platform: NodeJS.Platform): Backend {
  async function launch(job: Job) {
    const file = findTool(engine, env);
    if (!file) throw new Error(`${engine} is not installed. Install it, or choose the system's sandbox.`);
    if (image.startsWith('-')) throw new Error(`“${image}” is not the name of an image.`);
    const inside = platform === 'linux' ? await openBridges(job) : OFFLINE;
    // The owner's variables describe this computer, not the image.
    const own = Object.entries(job.confinement.env).filter(
      ([name, value]) => /^(LANG|LC_\w+|TZ)$/.test(name) || value !== env[name],
    );
    const script = job.writeScript(inside, Object.fromEntries(own));

    const name = `limpet-${randomUUID()}`;
    const uid = process.getuid?.();
    const podman = ['--http-proxy=false', ...(uid ? ['--userns=keep-id'] : [])];
    const args = [
      ...['run', '--rm', '--interactive', '--pull=never', `--name=${name}`, '--network=none', '--read-only'],
      ...['--cap-drop=ALL', '--security-opt=no-new-privileges', '--security-opt=label=disable', '--log-driver=none'],
      `--user=${uid}:${process.getgid?.()}`,
      ...(engine === 'podman' ? podman : []),
      ...planMounts(job, [], []).map((mount) => `--mount=${mountOption(engine, mount)}`),
      ...['--entrypoint=/bin/sh', image, script],
    ];
    // Killing the client leaves the container running.
    const remove = ['rm', '--force', ...(engine === 'podman' ? ['--time=0'] : []), name];
    job.defer(() => promisify(execFile)(file, remove, { env, timeout: 30_000 }));
    return { file, args, env, descriptors: [] };
  }

  return {
    name: engine,
    launch,
    explain: (output) =>
      /no such image|image not known/i.test(output)
        ? `The image is not on this computer. Fetch it: ${engine} pull ${image}`
        : `${engine} could not start a container (${output}). Check that it is running and that you may use it.`,
  };
}
