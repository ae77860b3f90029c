import type { Env } from '../config/paths.ts';
import type { Circumstances } from '../policy/circumstances.ts';
import type { CommandEffect } from '../policy/effect.ts';
import type { Policy } from '../policy/policy.ts';
import { HARMLESS_BUILTINS, ONLY_READS, USES_NETWORK } from '../policy/programs.ts';
import { foldersFor, mountsFor, networkFor, writableIn } from '../policy/reach.ts';
import type { ConfinedLaunch, Sandbox } from '../policy/sandbox/confinement.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Vault } from '../secrets/vault.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Aftermath } from './aftermath.ts';
import type { Command, Commands, Launch } from './commands.ts';
import type { Exposure } from './exposure.ts';
import { findShell } from './shell.ts';
import type { Stillness } from './stillness.ts';
import type { ToolContext } from './tool.ts';

const BLOCKED_BY_MOUNTS =
  /Read-only file system|EROFS|resource busy|Operation not permitted|No such file or directory|ENOENT|Permission denied/i;
const BLOCKED_NETWORK =
  /Could not resolve host|Network is unreachable|Connection refused|Couldn't connect|Failed to connect|ECONNREFUSED|EAI_AGAIN|name resolution/i;

export interface LauncherOptions {
  env: Env;
  commands: Commands;
  policy: Policy;
  sandbox: Sandbox;
  aftermath: Aftermath;
  stillness: Stillness;
  exposure: Exposure;
  workspace: Workspace;
  vault: Vault;
  redactor: Redactor;
}

export type Launcher = ReturnType<typeof createLauncher>;

/** Starts a command that the policy has permitted, with exactly the reach that it was given. */
export function createLauncher(options: LauncherOptions) {
  const { env, commands, policy, sandbox, aftermath, stillness, exposure, workspace, vault, redactor } = options;

  const secretsOf = ({ secrets }: CommandEffect) =>
    Promise.all(
      vault
        .names()
        .filter(({ name }) => secrets.includes(name))
        .map(async ({ name, hosts }) => ({ variable: name, hosts, value: (await vault.value(name)) ?? '' })),
    );

  return async function launch(
    effect: CommandEffect,
    limits: Pick<Launch, 'timeoutSeconds' | 'takesInput'>,
    context: ToolContext,
  ): Promise<Command> {
    const { command, cwd } = effect;
    const { sessionKey, sessionId, code } = context;
    const at = policy.circumstances(context);
    const hasSandbox = await at.hasSandbox();
    if (!hasSandbox && context.judgedWithSandbox)
      throw new Error('The sandbox has just become unavailable, so the command was not run.');
    const confined = hasSandbox && !effect.elevated;

    const secrets = await secretsOf(effect);
    const masked = secrets.filter(({ hosts }) => confined && hosts.length > 0);
    const handedOver = Object.fromEntries(
      secrets.filter((secret) => !masked.includes(secret)).map(({ variable, value }) => [variable, value]),
    );
    const inherited = redactor.withoutSecrets(env);
    const shell = findShell(inherited).launch(command);
    const variables = {
      ...inherited,
      ...effect.env,
      ...handedOver,
      ...(code && { ONE_TIME_CODE: code }),
      ...shell.env,
    };
    const { firstReached, takeRefused, ...network } = networkFor(
      effect,
      masked.flatMap(({ hosts }) => hosts),
      at,
      () => policy.circumstances(context),
    );
    const unseen =
      !confined && (await mayBringOutsideText(command, at, hasSandbox)) ? 'a command outside the sandbox' : undefined;

    return stillness(async () => {
      if (confined) commands.requireFilesFree();
      if (context.restsOnFiles && at.isSandboxBusy())
        throw new Error('Another command has just started in the sandbox. Run this one again.');
      const folders = foldersFor(at, workspace);
      const after = await aftermath({
        caller: context,
        writable: writableIn(folders),
        confined,
        source: () => watch.source(),
      });
      const watch = exposure.watchCommand(
        effect,
        folders.map(({ path }) => path),
        context,
        () => firstReached() ?? unseen,
      );
      let how: ConfinedLaunch | undefined;
      try {
        const mounts =
          confined && (await mountsFor(folders, { cwd, sessionId, lingers: limits.takesInput }, at, workspace));
        how = mounts
          ? await sandbox.prepare({
              command,
              cwd,
              env: variables,
              sessionId,
              exposed: at.exposed,
              secrets: masked,
              ...network,
              ...mounts,
            })
          : { ...shell, env: variables, descriptors: [], release: async () => {} };
        const { release } = how;
        context.signal.throwIfAborted();
        return commands.start({
          ...how,
          ...limits,
          sessionKey,
          command,
          cwd,
          confined,
          restsOnFiles: context.restsOnFiles ?? false,
          code,
          outside: watch.source,
          lookIn: after.lookIn,
          explain: (output, failed) => [
            ...after.takeNotes(),
            ...(confined ? whyStopped(takeRefused(), failed ? output : '') : []),
          ],
          async afterwards() {
            watch.settle();
            await release().finally(after.end).finally(watch.end);
          },
        });
      } catch (error) {
        watch.end();
        after.forget();
        await how?.release();
        throw error;
      }
    }, sessionKey);
  };
}

function whyStopped(refused: string[], errors: string): string[] {
  if (refused.length > 0)
    return [
      `The sandbox refused a connection. To ask for it, run the command again with hosts: ${JSON.stringify(refused)}.`,
    ];
  if (BLOCKED_NETWORK.test(errors))
    return [
      'The sandbox has its own loopback, and reaches other hosts only by HTTP proxy. Ask with hosts (["name"] or ["127.0.0.1:port"]), or elevated.',
    ];
  if (!BLOCKED_BY_MOUNTS.test(errors)) return [];
  return [
    'The sandbox shows only the workspace and allowed folders, with standing files read-only. If that is the cause, ask with folders, writeFolders or elevated.',
  ];
}

/** Outside the sandbox nothing reports a connection. A command that had to leave it most likely made one. */
async function mayBringOutsideText(command: string, at: Circumstances, hasSandbox: boolean): Promise<boolean> {
  if (USES_NETWORK.test(command)) return true;
  if (!hasSandbox) return false;
  const script = await at.parse(command);
  return !script?.calls.every(([name = '']) => ONLY_READS.test(name) || HARMLESS_BUILTINS.test(name));
}
