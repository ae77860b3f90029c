import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import type { Env } from '../config/paths.ts';
import { killTree } from './kill-tree.ts';
import type { Shell } from './shell.ts';

const MAX_OUTPUT_CHARS = 16_000_000;
const MAX_RUNNING = 32;
const MAX_FINISHED_KEPT = 8;
/** How long output may still arrive after the shell has exited. A child left running can hold the pipes for ever. */
const DRAIN_MS = 200;

export interface Launch {
  sessionKey: string;
  command: string;
  cwd: string;
  env: Env;
  timeoutSeconds: number;
  /** Otherwise its input is empty, so that a program which reads it does not wait. */
  takesInput: boolean;
}

export type Command = ReturnType<typeof startCommand>;

function startCommand(shell: Shell, { sessionKey, command, cwd, env, timeoutSeconds, takesInput }: Launch) {
  const launch = shell.launch(command);
  const child = spawn(launch.file, launch.args, {
    cwd,
    env: { ...env, ...launch.env },
    stdio: [takesInput ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  let output = '';
  let dropped = 0;
  let polled = 0;
  let recent = '';
  let ending: string | undefined;
  let killedBecause: string | undefined;
  let closed = false;

  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      recent = (recent + text).slice(-4000);
      if (output.length <= MAX_OUTPUT_CHARS) return;
      dropped += output.length - MAX_OUTPUT_CHARS / 2;
      output = output.slice(-MAX_OUTPUT_CHARS / 2);
    });
  }
  child.stdin?.on('error', () => {});

  async function kill(reason: string): Promise<void> {
    killedBecause ??= reason;
    if (child.pid && !closed) await killTree(child.pid);
    await finished;
  }

  const timeout = setTimeout(() => kill(`Stopped after ${timeoutSeconds} seconds`), timeoutSeconds * 1000);
  const finished = new Promise<void>((resolve) => {
    function end(how: string): void {
      ending ??= killedBecause ?? how;
      clearTimeout(timeout);
      resolve();
    }
    const how = () => (child.signalCode ? `Ended by ${child.signalCode}` : `Exit code ${child.exitCode}`);
    child.on('error', (error) => end(`It could not start: ${error.message}`));
    child.on('exit', () => setTimeout(() => end(how()), DRAIN_MS).unref());
    child.on('close', () => {
      closed = true;
      end(how());
    });
  });

  const from = (position: number) =>
    (position < dropped ? `[The first ${dropped} characters were not kept.]\n` : '') +
    stripVTControlCharacters(output.slice(Math.max(0, position - dropped)));

  return {
    id: randomBytes(4).toString('hex'),
    sessionKey,
    command,
    finished,
    kill,
    stdin: child.stdin,
    /** How it ended; undefined while it runs. */
    ending: () => ending,
    exitCode: () => child.exitCode,

    recent: () => stripVTControlCharacters(recent),
    log: () => from(0),
    /** What it has printed since the last time. */
    poll(): string {
      const text = from(polled);
      polled = dropped + output.length;
      return text;
    },
  };
}

export type Commands = ReturnType<typeof createCommands>;

/** The commands that are running, and the last few that ended. */
export function createCommands() {
  const all = new Set<Command>();
  const of = (sessionKey: string) => [...all].filter((command) => command.sessionKey === sessionKey);
  /** What a finished command left behind is spared: it may be the owner's browser or editor. Returns whether any ran. */
  const killAll = async (commands: Command[]) =>
    (await Promise.all(commands.filter((command) => !command.ending()).map((command) => command.kill('Stopped'))))
      .length > 0;

  return {
    of,
    start(shell: Shell, launch: Launch): Command {
      const finished = [...all].filter((command) => command.ending());
      if (all.size - finished.length >= MAX_RUNNING)
        throw new Error(`${MAX_RUNNING} commands are already running. End one with the process tool.`);
      for (const old of finished.slice(0, -MAX_FINISHED_KEPT)) all.delete(old);
      const command = startCommand(shell, launch);
      all.add(command);
      return command;
    },
    titleOf: (id: string | undefined) => [...all].find((command) => command.id === id)?.command,
    forget: (command: Command) => command.ending() && all.delete(command),
    stop: (sessionKey: string) => killAll(of(sessionKey)),
    close: () => killAll([...all]),
  };
}
