import { statSync } from 'node:fs';
import { z } from 'zod';
import type { Env } from '../config/paths.ts';
import type { Command, Commands } from './commands.ts';
import { type Locate, page } from './read.ts';
import { findShell } from './shell.ts';
import { count, defineTool, says, type Tool, type ToolContext, type ToolOutput } from './tool.ts';

const MAX_COMMAND_CHARS = 30_000;
const MAX_WAIT_MS = 600_000;
const MAX_TIMEOUT_SECONDS = 7 * 86_400;
const PROGRESS_MS = 150;

export interface ExecOptions {
  commands: Commands;
  locate: Locate;
  /** What a command inherits. */
  env(): Env;
}

export function commandTools({ commands, locate, env }: ExecOptions): Tool[] {
  const exec = defineTool({
    name: 'exec',
    aliases: ['bash'],
    common: true,
    description:
      'Runs a shell command. One still running after yieldMs (10000) goes on in the background: follow it with the process tool.',
    input: z.object({
      command: z.string().trim().min(1).max(MAX_COMMAND_CHARS),
      workdir: z.string().optional(),
      background: z.boolean().optional().describe('Return at once, and keep its input open'),
      yieldMs: count(0),
      timeoutSeconds: count().describe('Default 1800'),
      env: z.record(z.string(), z.coerce.string()).optional(),
    }),
    renamed: { timeout: 'timeoutSeconds', cwd: 'workdir' },
    plan({ command, workdir, background = false, yieldMs = 10_000, timeoutSeconds = 1800, env: extra = {} }) {
      const cwd = locate(workdir || '.');
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder at ${cwd}.`);
      async function run(context: ToolContext): Promise<ToolOutput> {
        const inherited = env();
        const started = commands.start(findShell(inherited), {
          sessionKey: context.sessionKey,
          command,
          cwd,
          env: { ...inherited, ...extra },
          timeoutSeconds: Math.min(timeoutSeconds, MAX_TIMEOUT_SECONDS),
          takesInput: background,
        });
        return follow(started, background ? 0 : yieldMs, context);
      }
      return { effect: { kind: 'command', command, cwd, env: extra }, run };
    },
  });

  async function follow(command: Command, waitMs: number, { signal, onProgress }: ToolContext): Promise<ToolOutput> {
    let shown = '';
    const progress = setInterval(() => {
      if (command.recent() === shown) return;
      shown = command.recent();
      onProgress?.(shown);
    }, PROGRESS_MS);
    await new Promise<void>((resolve) => {
      const timer = setTimeout(done, Math.min(waitMs, MAX_WAIT_MS));
      function done(): void {
        clearTimeout(timer);
        signal.removeEventListener('abort', done);
        resolve();
      }
      signal.addEventListener('abort', done);
      void command.finished.then(done);
    });
    clearInterval(progress);
    if (signal.aborted) await command.kill('Stopped part way');

    const output = command.poll().trimEnd();
    const ending = command.ending();
    const withOutput = (line: string) => (output ? `${output}\n${line}` : line);
    if (!ending)
      return says(withOutput(`[Still running, as sessionId ${command.id}.]`), {
        status: 'running',
        sessionId: command.id,
      });
    const exitCode = command.exitCode();
    const succeeded = ending === 'Exit code 0';
    return {
      ...says(succeeded ? output || '[Done, with no output.]' : withOutput(`[${ending}.]`), {
        status: 'completed',
        exitCode,
      }),
      isError: !succeeded,
    };
  }

  const manage = defineTool({
    name: 'process',
    description:
      'Background commands: {action: list|poll|log|write|submit|kill, sessionId, timeout (ms to wait in poll), data}. ' +
      'poll gives new output, and log all of it by offset and limit. write sends data to its input, submit adds a newline, and eof closes it.',
    input: z.object({
      action: z.enum(['list', 'poll', 'log', 'write', 'submit', 'paste', 'kill', 'clear', 'remove']),
      sessionId: z.string().optional(),
      data: z.string().max(MAX_COMMAND_CHARS).default(''),
      eof: z.boolean().optional(),
      offset: count(0),
      limit: count(),
      timeout: count(0),
    }),
    renamed: { text: 'data' },
    plan({ action, sessionId, data, eof, offset, limit, timeout = 0 }) {
      const sends = ['write', 'submit', 'paste'].includes(action);
      const text = action === 'submit' ? `${data}\n` : data;
      async function run(context: ToolContext): Promise<ToolOutput> {
        const own = commands.of(context.sessionKey);
        if (action === 'list')
          return says(
            own.map((each) => `${each.id} (${each.ending() ?? 'running'}): ${each.command.slice(0, 200)}`).join('\n') ||
              'There are none.',
          );
        const command = own.find(({ id }) => id === sessionId);
        if (!command) throw new Error('This chat has no command with that sessionId. Use the action list.');
        if (action === 'poll') return follow(command, timeout, context);
        if (action === 'log') return says(page(command.log().split('\n'), { offset, limit }, context.maxBytes - 200));
        if (sends) {
          if (!command.stdin?.writable)
            throw new Error('Its input is closed. Start a command with background: true to write to it.');
          command.stdin[eof ? 'end' : 'write'](text);
          return follow(command, timeout || 500, context);
        }
        if (action !== 'clear') await command.kill('Stopped');
        if (action !== 'kill') commands.forget(command);
        return says(command.ending() ?? 'It is still running.');
      }
      // What is typed into a running shell is a new command.
      const target = commands.titleOf(sessionId);
      return {
        effect:
          sends && text && target
            ? { kind: 'other', summary: `Type into the running command “${target}”:\n${text}` }
            : { kind: 'none' },
        run,
      };
    },
  });

  return [exec, manage];
}
