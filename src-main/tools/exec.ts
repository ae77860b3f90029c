import { existsSync, statSync } from 'node:fs';
import { z } from 'zod';
import type { CommandEffect } from '../policy/effect.ts';
import { normalHost } from '../policy/hosts.ts';
import type { NamedSecret } from '../protocol/safety.ts';
import type { Command, Commands } from './commands.ts';
import type { Launcher } from './launcher.ts';
import { type Locate, page } from './read.ts';
import { count, defineTool, says, type Tool, type ToolContext, type ToolOutput } from './tool.ts';

const MAX_COMMAND_CHARS = 30_000;
const MAX_WAIT_MS = 600_000;
const MAX_TIMEOUT_SECONDS = 7 * 86_400;
const PROGRESS_MS = 150;

export interface ExecOptions {
  commands: Commands;
  launch: Launcher;
  locate: Locate;
  secrets(): NamedSecret[];
}

const list = z
  .union([z.array(z.string().min(1)).max(50), z.string().transform((one) => (one ? [one] : []))])
  .optional();

export function commandTools({ commands, launch, locate, secrets }: ExecOptions): Tool[] {
  const exec = defineTool({
    name: 'exec',
    aliases: ['bash'],
    common: true,
    description:
      'Runs a shell command in a sandbox that has the workspace, allowed folders, installed programs and its own loopback, but no network. ' +
      'hosts, folders, writeFolders and elevated ask the owner for more, so name all that a step needs at once. ' +
      'After yieldMs (10000) it goes on in the background: follow it with the process tool.',
    input: z.object({
      command: z.string().trim().min(1).max(MAX_COMMAND_CHARS),
      workdir: z.string().optional(),
      hosts: list.describe('name, name:port, or "registries" for npm, pip and the like'),
      folders: list,
      writeFolders: list,
      elevated: z
        .boolean()
        .optional()
        .describe("Outside the sandbox, for programs that need the owner's sign-in or desktop"),
      secrets: list.describe('Named secrets that a program reads from its environment'),
      code: z.string().max(200).optional().describe('What a one-time code is for. It comes as $ONE_TIME_CODE'),
      background: z.boolean().optional().describe('Return at once, and keep its input open'),
      yieldMs: count(0),
      timeoutSeconds: count().describe('Default 1800'),
      env: z.record(z.string().regex(/^\w+$/), z.coerce.string()).optional(),
    }),
    renamed: { timeout: 'timeoutSeconds', cwd: 'workdir' },
    plan({ command, workdir, background = false, yieldMs = 10_000, timeoutSeconds = 1800, env = {}, ...needs }) {
      const cwd = locate(workdir || '.');
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder at ${cwd}.`);
      const folders = [
        ...(needs.folders ?? []).map((path) => ({ path: locate(path), write: false })),
        ...(needs.writeFolders ?? []).map((path) => ({ path: locate(path), write: true })),
      ];
      const missing = folders.find(({ path }) => !existsSync(path));
      if (missing) throw new Error(`There is nothing at ${missing.path}. Name a folder that exists.`);
      const text = [command, ...Object.values(env)].join('\n');
      const used = secrets().filter(
        ({ name }) => needs.secrets?.includes(name) || new RegExp(`\\$(\\{|env:)?${name}\\b`).test(text),
      );
      const named = used.flatMap(({ hosts }) => hosts).filter((host) => command.includes(host));
      const effect: CommandEffect = {
        kind: 'command',
        command,
        cwd,
        env,
        folders,
        hosts: [...new Set([...(needs.hosts ?? []).map(normalHost), ...named])],
        elevated: needs.elevated ?? false,
        secrets: [...new Set([...(needs.secrets ?? []), ...used.map(({ name }) => name)])].sort(),
        code: needs.code || undefined,
      };
      const limits = { timeoutSeconds: Math.min(timeoutSeconds, MAX_TIMEOUT_SECONDS), takesInput: background };
      return {
        effect,
        run: async (context) => follow(await launch(effect, limits, context), background ? 0 : yieldMs, context),
      };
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
      if (signal.aborted) return done();
      signal.addEventListener('abort', done);
      void command.finished.then(done);
    });
    clearInterval(progress);
    if (signal.aborted) await command.kill('Stopped part way');
    if (!command.ending()) await command.lookIn();

    const output = command.poll().trimEnd();
    const ending = command.ending();
    const failed = ending !== undefined && ending !== 'Exit code 0';
    const state = ending
      ? failed
        ? ending
        : output
          ? ''
          : 'Done, with no output'
      : `Still running, as sessionId ${command.id}`;
    const lines = [
      output,
      state && `[${state}.]`,
      ...command.explain(output.slice(-4000), failed).map((note) => `[${note}]`),
    ];
    const details = ending
      ? { status: 'completed', exitCode: command.exitCode() }
      : { status: 'running', sessionId: command.id };
    return { ...says(lines.filter(Boolean).join('\n'), details), isError: failed, outside: command.outside() };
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
        if (action === 'log')
          return {
            ...says(page(command.log().split('\n'), { offset, limit }, context.maxBytes - 200)),
            outside: command.outside(),
          };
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
      const target = sends && text ? commands.find(sessionId) : undefined;
      return {
        effect: target ? { kind: 'input', command: target.command, text, confined: target.confined } : { kind: 'none' },
        run,
      };
    },
  });

  return [exec, manage];
}
