import { existsSync, lstatSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../config/paths.ts';
import { isLoopback } from '../policy/addresses.ts';
import type { Circumstances } from '../policy/circumstances.ts';
import { openHosts } from '../policy/decide-command.ts';
import type { CommandEffect } from '../policy/effect.ts';
import { block, disarmGit } from '../policy/git-guard.ts';
import { repositoryAt } from '../policy/git-repository.ts';
import { isRegistry, reaches, splitHost } from '../policy/hosts.ts';
import { realPath } from '../policy/places.ts';
import type { Policy } from '../policy/policy.ts';
import { HARMLESS_BUILTINS, ONLY_READS, USES_NETWORK } from '../policy/programs.ts';
import { REGISTRIES } from '../policy/rules.ts';
import type { Confinement, Sandbox } from '../policy/sandbox/confinement.ts';
import type { StandingGuard } from '../policy/standing-guard.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Vault } from '../secrets/vault.ts';
import { isInside } from '../store/files.ts';
import type { Journal } from '../undo/contract.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Command, Commands } from './commands.ts';
import type { Exposure } from './exposure.ts';
import { findShell } from './shell.ts';
import type { Stillness } from './stillness.ts';
import type { ToolContext } from './tool.ts';

const MAX_HOSTS_NAMED = 10;
const BLOCKED_BY_MOUNTS =
  /Read-only file system|EROFS|resource busy|Operation not permitted|No such file or directory|ENOENT|Permission denied/i;
const BLOCKED_NETWORK =
  /Could not resolve host|Network is unreachable|Connection refused|Couldn't connect|Failed to connect|ECONNREFUSED|EAI_AGAIN|name resolution/i;

const isLink = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();

export interface LauncherOptions {
  env: Env;
  commands: Commands;
  policy: Policy;
  sandbox: Sandbox;
  journal: Journal;
  guard: StandingGuard;
  stillness: Stillness;
  exposure: Exposure;
  workspace: Workspace;
  vault: Vault;
  redactor: Redactor;
}

export type Launcher = ReturnType<typeof createLauncher>;

/** Starts a command that the policy has permitted, with exactly the reach that it was given, and tidies up after it. */
export function createLauncher({
  env,
  commands,
  policy,
  sandbox,
  journal,
  guard,
  stillness,
  exposure,
  workspace,
  vault,
  redactor,
}: LauncherOptions) {
  async function confinementOf(
    effect: CommandEffect,
    at: Circumstances,
    folders: Confinement['folders'],
    lingers: boolean,
  ) {
    const { places } = at;
    // A folder that is missing cannot be mounted read-only.
    for (const name of ['skills', '.overflow']) mkdirSync(join(workspace.root(), name), { recursive: true });
    const writable = folders.filter(({ write }) => write).map(({ path }) => path);
    const repositories = [...new Set([...writable, repositoryAt(effect.cwd) ?? effect.cwd])];
    // Git's settings are checked when a command ends, which is too late for one that goes on running.
    const unwatched = await Promise.all(
      writable.map(async (path) =>
        !lingers && (await journal.canCover(path)) ? [] : repositories.filter((each) => isInside(path, each)),
      ),
    );
    return {
      folders,
      hidden: places.protectedPaths(),
      readOnly: [
        ...places.standingPaths(),
        join(workspace.root(), '.overflow'),
        ...writable.flatMap(places.runLaterIn),
        ...repositories.flatMap((folder) =>
          ['.git/hooks', '.husky', '.githooks', '.envrc'].map((name) => join(folder, name)),
        ),
        ...unwatched.flat().map((folder) => join(folder, '.git', 'config')),
      ],
    };
  }

  return async function launch(
    effect: CommandEffect,
    limits: { timeoutSeconds: number; takesInput: boolean },
    context: ToolContext,
  ): Promise<Command> {
    const { command, cwd } = effect;
    const at = policy.circumstances(context);
    const hasSandbox = await at.hasSandbox();
    // The sandbox may have been switched off since the policy judged the command to be inside it.
    if (!hasSandbox && context.judgedWithSandbox)
      throw new Error('The sandbox has just become unavailable, so the command was not run.');
    const confined = hasSandbox && !effect.elevated;
    const granted = at.rules.flatMap((rule) =>
      rule.kind === 'path' && realPath(rule.path) === rule.path && existsSync(rule.path) ? rule : [],
    );
    const folders = [
      { path: workspace.root(), write: true },
      ...granted,
      ...at.places.skillFolders().map((path) => ({ path, write: false })),
    ];
    const writable = folders.filter(({ path, write }) => write && statSync(path).isDirectory()).map(({ path }) => path);

    const secrets = await Promise.all(
      vault
        .names()
        .filter(({ name }) => effect.secrets.includes(name))
        .map(async ({ name, hosts }) => ({ variable: name, hosts, value: (await vault.value(name)) ?? '' })),
    );
    const masked = secrets.filter(({ hosts }) => confined && hosts.length > 0);
    const handedOver = Object.fromEntries(
      secrets.filter((secret) => !masked.includes(secret)).map(({ variable, value }) => [variable, value]),
    );
    const inherited = redactor.withoutSecrets(env);
    const variables = {
      ...inherited,
      ...effect.env,
      ...handedOver,
      ...(context.code && { ONE_TIME_CODE: context.code }),
    };
    const shell = findShell(inherited).launch(command);

    const hosts = [...openHosts(at), ...effect.hosts, ...(at.exposed ? [] : masked.flatMap((secret) => secret.hosts))];
    const refused = new Set<string>();
    const reached = new Set<string>();
    function mayConnect(host: string, port: number, address?: string): boolean {
      // Once the chat has read outside text, a running command keeps only what it named or has used.
      const now = policy.circumstances(context);
      const kept = now.exposed && !at.exposed ? [...openHosts(now), ...effect.hosts, ...reached] : hosts;
      const allowed = !at.isOwnPort(port) && reaches(hosts, host, port, address) && reaches(kept, host, port);
      if (allowed) reached.add(`${host}:${port}`);
      else if (refused.size < MAX_HOSTS_NAMED)
        refused.add(isRegistry(host) ? REGISTRIES : [80, 443].includes(port) && !address ? host : `${host}:${port}`);
      return allowed;
    }

    await journal.beforeCommand(context.turnId, writable);
    const unseen =
      confined || !(await mayBringOutsideText(command, at, hasSandbox)) ? undefined : 'a command outside the sandbox';
    const watch = exposure.watchCommand(
      effect,
      folders.map(({ path }) => path),
      context,
      () => [...reached][0]?.replace(/:(80|443)$/, '') ?? unseen,
    );
    const notes: string[] = [];
    let guarded = false;

    async function tidyUp(): Promise<void> {
      const source = watch.end();
      await stillness(async (putBack) => {
        try {
          const changes = await journal.afterCommand(context.turnId, writable);
          // No mount covers a start-up folder that did not exist yet.
          const startUp = changes.some(({ kind }) => kind === 'added') ? writable.flatMap(at.places.runLaterIn) : [];
          const planted = changes.filter(
            ({ path, kind }) =>
              kind === 'added' &&
              startUp.some((folder) => isInside(folder, path) || (isInside(path, folder) && isLink(path))),
          );
          const disarmed = confined ? [...planted.map(({ path }) => block(path)), ...(await disarmGit(changes))] : [];
          await exposure.commandWrote(changes, writable, source, context);
          if (putBack.length > 0)
            notes.push(
              `Standing instructions cannot be changed from the sandbox, so these were put back: ${putBack.join(', ')}. Use write or edit.`,
            );
          if (disarmed.length > 0)
            notes.push(
              `Files that would run later outside the sandbox, such as git hooks and settings, were switched off: ${disarmed.join(', ')}. Use write or edit, which asks the owner.`,
            );
          if (putBack.length + disarmed.length > 0) await journal.afterCommand(context.turnId, writable);
        } finally {
          if (guarded) guard.commandEnds();
        }
      }, context.sessionKey);
    }

    function explain(output: string, failed: boolean): string[] {
      const told = notes.splice(0);
      if (refused.size > 0)
        told.push(
          `The sandbox refused a connection. To ask for it, run the command again with hosts: ${JSON.stringify([...refused])}.`,
        );
      else if (confined && failed && BLOCKED_NETWORK.test(output))
        told.push(
          'The sandbox has its own loopback, and reaches other hosts only by HTTP proxy. Ask with hosts (["name"] or ["127.0.0.1:port"]), or elevated.',
        );
      else if (confined && failed && BLOCKED_BY_MOUNTS.test(output))
        told.push(
          'The sandbox shows only the workspace and allowed folders, with standing files read-only. If that is the cause, ask with folders, writeFolders or elevated.',
        );
      refused.clear();
      return told;
    }

    const loopbackPorts = hosts
      .map(splitHost)
      .flatMap(({ name, port }) => (port && isLoopback(name) && !at.isOwnPort(port) ? port : []));
    // In the queue, so that no command starts while Limpet is working on files.
    return stillness(async () => {
      try {
        const how = confined
          ? await sandbox.prepare({
              command,
              cwd,
              env: { ...variables, ...shell.env },
              sessionId: context.sessionId,
              exposed: at.exposed,
              loopbackPorts,
              mayConnect,
              secrets: masked,
              ...(await confinementOf(effect, at, folders, limits.takesInput)),
            })
          : { ...shell, env: { ...variables, ...shell.env }, descriptors: [], release: async () => {} };
        if (confined) guard.commandStarts();
        guarded = confined;
        const afterwards = () => how.release().finally(tidyUp);
        return commands.start({
          ...how,
          ...limits,
          sessionKey: context.sessionKey,
          command,
          cwd,
          confined,
          afterwards,
          explain,
          outside: watch.source,
          code: context.code,
        });
      } catch (error) {
        watch.end();
        if (guarded) guard.commandEnds();
        throw error;
      }
    }, context.sessionKey);
  };
}

/** Outside the sandbox nothing reports a connection. A command that had to leave it most likely made one. */
async function mayBringOutsideText(command: string, at: Circumstances, hasSandbox: boolean): Promise<boolean> {
  if (USES_NETWORK.test(command)) return true;
  if (!hasSandbox) return false;
  const script = await at.parse(command);
  return !script?.calls.every(([name = '']) => ONLY_READS.test(name) || HARMLESS_BUILTINS.test(name));
}
