import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Env, userHome } from '../../config/paths.ts';
import type { SandboxStatus } from '../../protocol/safety.ts';
import { realPathOr } from '../../store/files.ts';
import type { Backend, Inside } from './backend.ts';
import { bubblewrap } from './bubblewrap.ts';
import type { ConfinedLaunch, Confinement } from './confinement.ts';
import { container } from './container.ts';
import { createGitIdentity } from './git-identity.ts';
import { createMasks } from './masks.ts';
import { createProxy } from './proxy.ts';
import type { Scratch } from './scratch.ts';
import { startScript, withoutHostVariables } from './script.ts';
import { CA_VARIABLES, createTrust } from './trust.ts';

const TRIAL_MS = 30_000;

/** Each one's place in the home folder, and the variable that moves it where it cannot be mounted there. */
const CACHES = {
  '.cache': 'XDG_CACHE_HOME',
  '.npm': 'npm_config_cache',
  '.cargo/registry': 'CARGO_HOME',
  'go/pkg': 'GOPATH',
  '.gradle': 'GRADLE_USER_HOME',
  '.m2': 'MAVEN_USER_HOME',
};

export interface BackendChoice {
  backend: 'system' | 'docker' | 'podman';
  docker: { image: string };
}

export type Launcher = ReturnType<typeof createLauncher>;

export function createLauncher({ scratch, env, platform }: { scratch: Scratch; env: Env; platform: NodeJS.Platform }) {
  const trust = createTrust(env);
  const gitIdentity = createGitIdentity(env);
  const linux = bubblewrap(env);
  const releases = new Set<() => Promise<void>>();

  async function backendFor({ backend, docker }: BackendChoice): Promise<Backend> {
    if (backend !== 'system') return container(backend, docker.image, env, platform);
    return platform === 'darwin' ? (await import('./seatbelt.ts')).seatbelt(env) : linux;
  }

  async function prepare(choice: BackendChoice, wanted: Confinement): Promise<ConfinedLaunch> {
    const confinement = { ...wanted, hidden: [...wanted.hidden, scratch.root()].map(realPathOr) };
    const { temp, run, done } = scratch.open(confinement.sessionId);
    const cleanUps: (() => unknown)[] = [done, () => rm(run, { recursive: true, force: true })];
    let released: Promise<void> | undefined;
    async function cleanUp(): Promise<void> {
      // One that fails must not keep the rest from running.
      for (const step of cleanUps.reverse()) await Promise.allSettled([Promise.resolve().then(step)]);
      releases.delete(release);
    }
    function release(): Promise<void> {
      released ??= cleanUp();
      return released;
    }
    releases.add(release);

    try {
      const home = realPathOr(userHome(env));
      const masks = createMasks(confinement.secrets);
      const authority = confinement.secrets.length > 0 ? await trust.authority() : undefined;
      const proxy = createProxy({ mayConnect: confinement.mayConnect, env, masks, trust, authority });
      cleanUps.push(proxy.close);
      const bundle = trust.bundle(authority);
      if (bundle) writeFileSync(join(run, 'ca.pem'), bundle);
      writeFileSync(join(run, 'gitconfig'), await gitIdentity());

      function writeScript(inside: Inside, commandEnv: Env): string {
        const variables = {
          ...withoutHostVariables(commandEnv),
          ...(bundle && Object.fromEntries(CA_VARIABLES.map((name) => [name, join(inside.run, 'ca.pem')]))),
          HOME: home,
          TMPDIR: inside.temp,
          GIT_CONFIG_SYSTEM: join(inside.run, 'gitconfig'),
          GIT_CONFIG_GLOBAL: join(inside.temp, '.gitconfig'),
          ...inside.variables,
          ...masks.placeholders,
        };
        writeFileSync(join(run, 'start.sh'), startScript(confinement, { ...inside, variables }));
        return join(inside.run, 'start.sh');
      }

      const caches = Object.entries(CACHES).map(([place, variable]) => ({
        place,
        variable,
        source: scratch.cache(place.replace(/^\.|\/.*/g, '') + (confinement.exposed ? '-exposed' : '')),
      }));
      const defer = (step: () => unknown) => cleanUps.push(step);
      const backend = await backendFor(choice);
      return {
        ...(await backend.launch({ confinement, home, temp, run, caches, proxy, writeScript, defer })),
        release,
      };
    } catch (error) {
      await release();
      throw error;
    }
  }

  async function tryOut(choice: BackendChoice): Promise<SandboxStatus> {
    const backend = await backendFor(choice);
    const sessionId = randomUUID();
    const nothing = { env: {}, folders: [], hidden: [], readOnly: [], loopbackPorts: [], secrets: [] };
    let launch: ConfinedLaunch | undefined;
    try {
      launch = await prepare(choice, { ...nothing, command: 'true', cwd: '/', sessionId, mayConnect: () => false });
      const child = spawn(launch.file, launch.args, {
        env: launch.env,
        stdio: ['ignore', 'ignore', 'pipe', ...launch.descriptors],
        timeout: TRIAL_MS,
        killSignal: 'SIGKILL',
      });
      let output = '';
      child.stderr?.on('data', (text) => (output += text));
      const [code] = await once(child, 'close');
      if (code === 0) return { backend: backend.name };
      return { backend: 'none', reason: backend.explain(output.trim().slice(-300) || 'no answer') };
    } catch (error) {
      return { backend: 'none', reason: (error as Error).message };
    } finally {
      await launch?.release();
      await scratch.forget(sessionId).catch(() => {});
    }
  }

  return { prepare, tryOut, close: () => Promise.all([...releases].map((release) => release())) };
}
