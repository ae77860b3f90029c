import type { Env } from '../../config/paths.ts';
import type { SandboxStatus } from '../../protocol/safety.ts';
import type { Sandbox } from './confinement.ts';
import type { BackendChoice, Launcher } from './launcher.ts';
import { createScratch } from './scratch.ts';

/** So that installing what was missing needs no restart. */
const RETRY_AFTER_MS = 30_000;

export interface SandboxOptions {
  /** A private folder for package caches and each chat's temp folder. */
  folder: string;
  /** The owner's environment. */
  env: Env;
  settings(): { mode: 'all' | 'off' } & BackendChoice;
  platform?: NodeJS.Platform;
}

export function createSandbox({ folder, env, settings, platform = process.platform }: SandboxOptions): Sandbox {
  const scratch = createScratch(folder);
  const trials = new Map<string, { status: Promise<SandboxStatus>; staleAt: number }>();
  let launcher: Promise<Launcher> | undefined;

  function load(): Promise<Launcher> {
    launcher ??= import('./launcher.ts').then(({ createLauncher }) => createLauncher({ scratch, env, platform }));
    return launcher;
  }

  async function statusOf(choice: ReturnType<typeof settings>): Promise<SandboxStatus> {
    if (choice.mode === 'off')
      return { backend: 'none', reason: 'It is switched off. Set agents.defaults.sandbox.mode to "all" to use it.' };
    if (platform !== 'linux' && platform !== 'darwin')
      return { backend: 'none', reason: 'Limpet has none for this system. On Windows, it has one when run in WSL 2.' };
    const key = `${choice.backend} ${choice.docker.image}`;
    const known = trials.get(key);
    if (known && known.staleAt > Date.now()) return known.status;
    const trial = { status: load().then((loaded) => loaded.tryOut(choice)), staleAt: Number.POSITIVE_INFINITY };
    trials.set(key, trial);
    const status = await trial.status;
    if (status.backend === 'none') trial.staleAt = Date.now() + RETRY_AFTER_MS;
    return status;
  }

  return {
    status: () => statusOf(settings()),
    async prepare(confinement) {
      const choice = settings();
      const { backend, reason } = await statusOf(choice);
      if (backend === 'none') throw new Error(`There is no sandbox. ${reason}`);
      return (await load()).prepare(choice, confinement);
    },
    forget: scratch.forget,
    async close() {
      await (await launcher)?.close();
      await scratch.settled();
    },
  };
}
