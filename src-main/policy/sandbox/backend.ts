import type { Env } from '../../config/paths.ts';
import type { SandboxStatus } from '../../protocol/safety.ts';
import type { ConfinedLaunch, Confinement } from './confinement.ts';
import type { CommandProxy } from './proxy.ts';

/** One command, with all that is the same for every back end made ready. */
export interface Job {
  confinement: Confinement;
  /** The real path of the owner's home folder. */
  home: string;
  temp: string;
  /** The command may read this folder, and no other command sees it. */
  run: string;
  /** By their place in the home folder. */
  caches: { place: string; variable: string; source: string }[];
  proxy: CommandProxy;
  /** Writes the script that sets the environment and runs the command, and gives its path as seen from inside. */
  writeScript(inside: Inside, env: Env): string;
  /** Runs at release, the last one first. */
  defer(cleanUp: () => unknown): void;
}

/** How things look from within the sandbox. */
export interface Inside {
  run: string;
  temp: string;
  /** Set over the command's own. */
  variables: Env;
  /** Loopback ports to be joined to the sockets `<port>.sock` in `run`. */
  bridges: number[];
}

export interface Backend {
  name: SandboxStatus['backend'];
  /** The command's variables never reach the program that this starts, which is not yet confined. */
  launch(job: Job): Promise<Omit<ConfinedLaunch, 'release'>>;
  /** What to tell the owner when a trial run printed this. */
  explain(output: string): string;
}
