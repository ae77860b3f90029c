import type { Env } from '../../config/paths.ts';
import type { SandboxStatus } from '../../protocol/safety.ts';

/** All that one command may reach. The policy has decided it; the sandbox only enforces it. Paths are real. */
export interface Confinement {
  command: string;
  cwd: string;
  /** Already without the owner's secrets. */
  env: Env;
  /** Commands with the same id share a temp folder. It is a UUID. */
  sessionId: string;
  /** Chats that have read outside text have package caches of their own, so that they cannot leave text or code for the others. */
  exposed?: boolean;
  folders: { path: string; write: boolean }[];
  /** Never visible, even inside those folders or the folders of installed programs. A folder above that lies inside one of these still shows. */
  hidden: string[];
  /** Inside those folders, what may be read but not changed, renamed or deleted. Some may not exist. */
  readOnly: string[];
  /** Ports on the computer's own loopback that also answer, under the same number, on the sandbox's. */
  loopbackPorts: number[];
  /**
   * Asked first with the name alone, before any look-up, and then with the address about to be dialled. The host is
   * in lower case. It also tells the policy what the command tried, so it is asked for loopback ports too.
   */
  mayConnect(host: string, port: number, address?: string): boolean;
  /** The variable holds a placeholder, which the proxy replaces in headers on the way to these hosts alone. */
  secrets: { variable: string; value: string; hosts: string[] }[];
}

/** How to start it. `descriptors` become the child's descriptors 3, 4 and so on. */
export interface ConfinedLaunch {
  file: string;
  args: string[];
  env: Env;
  descriptors: number[];
  /** Called once the child has ended, or failed to start. */
  release(): Promise<void>;
}

export interface Sandbox {
  /** Tries the sandbox for real, once for each choice of back end. */
  status(): Promise<SandboxStatus>;
  /** Throws if the command cannot be confined. It is never run unconfined instead. */
  prepare(confinement: Confinement): Promise<ConfinedLaunch>;
  /** Deletes a chat's temp folder. */
  forget(sessionId: string): Promise<void>;
  close(): Promise<void>;
}
