import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import type { ConfinedLaunch } from '../policy/sandbox/confinement.ts';
import { messageOf } from '../protocol/frames.ts';
import { MASK } from '../secrets/redactor.ts';
import { killTree } from './process-tree.ts';

const MAX_OUTPUT_CHARS = 16_000_000;
const MAX_RUNNING = 32;
const MAX_FINISHED_KEPT = 8;
/** How long output may still arrive after the shell has exited. A child left running can hold the pipes for ever. */
const DRAIN_MS = 200;
const LOOK_IN_MS = 10_000;

export interface Launch extends Omit<ConfinedLaunch, 'release'> {
  sessionKey: string;
  command: string;
  cwd: string;
  confined: boolean;
  /** It was allowed unasked for what some files are now. */
  restsOnFiles: boolean;
  timeoutSeconds: number;
  /** Otherwise its input is empty, so that a program which reads it does not wait. */
  takesInput: boolean;
  /** A one-time code, which must not come back in its output. */
  code?: string | undefined;
  /** Checks what it has done to files so far. */
  lookIn(): Promise<void>;
  /** It counts as running until this is done. */
  afterwards(): Promise<void>;
  /** What the model should know of the sandbox's part in this output. */
  explain(output: string, failed: boolean): string[];
  /** Where any outside text in its output came from. */
  outside(): string | undefined;
}

export type Command = ReturnType<typeof startCommand>;

function startCommand(launch: Launch) {
  const { sessionKey, command, confined, timeoutSeconds, code, explain, outside } = launch;
  const child = spawn(launch.file, launch.args, {
    cwd: launch.cwd,
    env: launch.env,
    stdio: [launch.takesInput ? 'pipe' : 'ignore', 'pipe', 'pipe', ...launch.descriptors],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  const clean = (text: string) => stripVTControlCharacters(code ? text.replaceAll(code, MASK) : text);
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
  const lookIn = () => launch.lookIn().catch(() => {});
  const rounds = confined ? setInterval(lookIn, LOOK_IN_MS) : undefined;
  const exited = new Promise<string>((resolve) => {
    const end = (how: string) => resolve(killedBecause ?? how);
    const how = () => (child.signalCode ? `Ended by ${child.signalCode}` : `Exit code ${child.exitCode}`);
    child.on('error', (error) => end(`It could not start: ${error.message}`));
    child.on('exit', () => setTimeout(() => end(how()), DRAIN_MS).unref());
    child.on('close', () => {
      closed = true;
      end(how());
    });
  });

  const finished = exited.then(async (how) => {
    clearTimeout(timeout);
    clearInterval(rounds);
    ending = await launch.afterwards().then(
      () => how,
      (error: unknown) => `${how}, but its changes could not be recorded: ${messageOf(error)}`,
    );
  });

  const from = (position: number) =>
    (position < dropped ? `[The first ${dropped} characters were not kept.]\n` : '') +
    clean(output.slice(Math.max(0, position - dropped)));

  return {
    id: randomBytes(4).toString('hex'),
    sessionKey,
    command,
    confined,
    restsOnFiles: launch.restsOnFiles,
    lookIn,
    explain,
    outside,
    /** Its process, until that has exited. */
    pid: () => (child.exitCode === null && child.signalCode === null ? child.pid : undefined),
    finished,
    kill,
    stdin: child.stdin,
    /** How it ended; undefined while it runs. */
    ending: () => ending,
    exitCode: () => child.exitCode,

    recent: () => clean(recent),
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
    start(launch: Launch): Command {
      const finished = [...all].filter((command) => command.ending());
      if (all.size - finished.length >= MAX_RUNNING)
        throw new Error(`${MAX_RUNNING} commands are already running. End one with the process tool.`);
      for (const old of finished.slice(0, -MAX_FINISHED_KEPT)) all.delete(old);
      const command = startCommand(launch);
      all.add(command);
      return command;
    },
    find: (id: string | undefined) => [...all].find((command) => command.id === id),
    /** Throws while a command runs that a change to a script, or a new link, could turn into something else. */
    requireFilesFree(): void {
      const holder = [...all].find((command) => command.restsOnFiles && command.pid());
      if (!holder) return;
      throw new Error(
        `Files cannot be changed while a command runs under a saved rule (sessionId ${holder.id}). Wait for it or end it with the process tool.`,
      );
    },
    confinedPids: () => [...all].flatMap((command) => (command.confined && command.pid()) || []),
    forget: (command: Command) => command.ending() && all.delete(command),
    stop: (sessionKey: string) => killAll(of(sessionKey)),
    close: () => killAll([...all]),
  };
}
