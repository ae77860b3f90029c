import { constants, type Stats } from 'node:fs';
import { open, readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { createContext, Script } from 'node:vm';
import picomatch from 'picomatch';
import { z } from 'zod';
import { messageOf, Refusal } from '../protocol/frames.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { codeOf, withUnixNewlines } from '../store/files.ts';
import { createPacer, isReal, statOf } from '../undo/entry.ts';
import { isSkipped } from '../undo/skipped.ts';
import type { Locate } from './read.ts';
import { count, defineTool, says, type Tool, type ToolContext } from './tool.ts';

const MAX_LISTED = 1000;
const MAX_MATCHES = 200;
const MAX_FILE_BYTES = 2 * 1024 * 1024;
const MAX_LINE = 300;
const MAX_SECONDS = 10;
/** The longest that one pattern may hold up the process. */
const MATCH_MS = 250;
/** Left free for the lines that say what was left out. */
const FOOTER_BYTES = 250;

const place = z.string().min(1).max(4096).default('.');
const glob = z.string().min(1).max(500).optional().describe('Such as *.pdf, or 2024/**/*.{jpg,png}');

interface Found {
  path: string;
  /** From the folder that was asked for, with forward slashes. */
  name: string;
  info: Stats;
}

type Guard = <T>(match: () => T) => T;

/** A timed script is the one way to interrupt a regular expression on this thread. It is no sandbox, and needs none. */
function createGuard(): Guard {
  const context = createContext();
  const script = new Script('match()');
  return (match) => {
    try {
      return script.runInContext(Object.assign(context, { match }), { timeout: MATCH_MS });
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new Error('The pattern takes too long to match. Use a simpler one.');
    }
  };
}

/** Collects lines until a limit is met, and then says which. */
function createResults(maxLines: number, { maxBytes, signal }: ToolContext) {
  const lines: string[] = [];
  const deadline = Date.now() + MAX_SECONDS * 1000;
  let room = maxBytes - FOOTER_BYTES;
  let stopped = '';
  return {
    add(line: string): boolean {
      room -= Buffer.byteLength(line) + 1;
      if (room < 0 || lines.length === maxLines) stopped = `There are more than these ${lines.length}`;
      else lines.push(line);
      return !stopped;
    },
    isOver(): boolean {
      signal.throwIfAborted();
      if (Date.now() > deadline) stopped ||= `Stopped after ${MAX_SECONDS} seconds`;
      return stopped !== '';
    },
    text: (ifNone: string) => (lines.join('\n') || ifNone) + (stopped && `\n[${stopped}. Narrow the path or pattern.]`),
  };
}

export function findTools(
  locate: Locate,
  isHidden: (path: string) => boolean,
  redact: Redactor['redact'] = (text) => text,
): Tool[] {
  /** The nearest first, and by name. A pattern with no slash is matched against the last name. */
  async function* walk(
    root: string,
    { pattern, depth, guard, isOver }: { pattern: string | undefined; depth: number; guard: Guard; isOver(): boolean },
  ): AsyncGenerator<Found> {
    const info = isReal(root) && !isHidden(root) ? statOf(root) : undefined;
    if (!info) throw new Error(`There is nothing at ${root}.`);
    if (!info.isDirectory()) return yield { path: root, name: basename(root), info };
    const options = { dot: true, nocase: true, basename: !pattern?.includes('/') };
    const fits = pattern ? guard(() => picomatch(pattern, options)) : undefined;
    const pace = createPacer();
    const folders = [{ folder: root, prefix: '', level: 1 }];
    for (const { folder, prefix, level } of folders) {
      if (!isReal(folder)) continue;
      const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
        if (folder === root) throw error;
        return [];
      });
      entries.sort((a, b) => (a.name < b.name ? -1 : 1));
      const wanted = fits && guard(() => entries.map((entry) => fits(prefix + entry.name)));
      for (const [index, entry] of entries.entries()) {
        await pace();
        if (isOver()) return;
        const path = join(folder, entry.name);
        if (isHidden(path) || (entry.isDirectory() && isSkipped(path))) continue;
        if (entry.isDirectory() && level < depth && entry.name !== '.git')
          folders.push({ folder: path, prefix: `${prefix}${entry.name}/`, level: level + 1 });
        const info = !wanted || wanted[index] ? statOf(path) : undefined;
        if (info) yield { path, name: prefix + entry.name, info };
      }
    }
  }

  const list = defineTool({
    name: 'list',
    description:
      'Lists files with sizes and dates: list(path, pattern?: glob, depth?). ' +
      'It goes one level deep, or with a pattern all the way, and leaves out dependency folders.',
    input: z.object({ path: place, pattern: glob, depth: count() }),
    renamed: { glob: 'pattern' },
    plan({ path: given, pattern, depth = pattern ? Infinity : 1 }) {
      const path = locate(given);
      async function run(context: ToolContext) {
        const { add, isOver, text } = createResults(MAX_LISTED, context);
        for await (const found of walk(path, { pattern, depth, guard: createGuard(), isOver })) add(describe(found));
        return says(text(pattern ? 'Nothing matches.' : 'The folder is empty.'));
      }
      return { effect: { kind: 'read', path }, run };
    },
  });

  const search = defineTool({
    name: 'search',
    description:
      'Finds the lines of files that hold a text: search(path, text, regex?: true, glob?). ' +
      'It ignores letter case, and leaves out dependency folders and binary files.',
    input: z.object({
      path: place,
      text: z.string().min(1).max(1000),
      regex: z.union([z.boolean(), z.stringbool()]).optional().describe('text is a JavaScript regular expression'),
      glob,
    }),
    renamed: { query: 'text', pattern: 'text' },
    plan({ path: given, text: sought, regex, glob: pattern }) {
      const path = locate(given);
      const expression = compile(regex ? sought : sought.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
      async function run(context: ToolContext) {
        const { add, isOver, text } = createResults(MAX_MATCHES, context);
        const guard = createGuard();
        const readFiles = new Set<string>();
        let tooLarge = 0;
        for await (const file of walk(path, { pattern, depth: Infinity, guard, isOver })) {
          if (!file.info.isFile()) continue;
          if (file.info.size > MAX_FILE_BYTES) {
            tooLarge++;
            continue;
          }
          // Masked first, or a pattern could spell out a key one letter at a time.
          const lines = redact(await readText(file)).split('\n');
          for (const [index, column] of guard(() => lines.map((line) => line.search(expression))).entries()) {
            if (column < 0) continue;
            if (!add(`${file.name}:${index + 1}: ${around(lines[index] ?? '', column)}`)) break;
            readFiles.add(file.path);
          }
        }
        const note = tooLarge > 0 ? `\n[Files over 2 MB, which were not searched: ${tooLarge}.]` : '';
        return { ...says(text('Nothing matches.') + note), readFiles: [...readFiles] };
      }
      return { effect: { kind: 'read', path }, run };
    },
  });

  return [list, search];
}

function compile(source: string): RegExp {
  try {
    return new RegExp(source, 'i');
  } catch (error) {
    throw new Refusal(messageOf(error));
  }
}

function describe({ name, info }: Found): string {
  const local = new Date(info.mtimeMs - info.mtime.getTimezoneOffset() * 60_000);
  const date = local.toISOString().slice(0, 16).replace('T', ' ');
  if (info.isDirectory()) return `${name}/\tfolder\t${date}`;
  return `${name}\t${info.isSymbolicLink() ? 'link' : `${info.size} bytes`}\t${date}`;
}

/** Empty for what is binary, cannot be read, or has been swapped for a link or a pipe since it was found. */
async function readText({ path, info }: Found): Promise<string> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(() => {});
  if (!file) return '';
  try {
    const opened = await file.stat();
    if (!opened.isFile() || !isReal(dirname(path)) || opened.ino !== statOf(path)?.ino) return '';
    const { buffer, bytesRead } = await file.read(Buffer.alloc(info.size), 0, info.size, 0);
    const bytes = buffer.subarray(0, bytesRead);
    return bytes.subarray(0, 8192).includes(0) ? '' : withUnixNewlines(new TextDecoder().decode(bytes));
  } finally {
    await file.close();
  }
}

function around(line: string, column: number): string {
  if (line.length <= MAX_LINE) return line;
  const start = Math.max(0, column - MAX_LINE / 3);
  const part = line.slice(start, start + MAX_LINE).toWellFormed();
  return `${start > 0 ? '…' : ''}${part}${start + MAX_LINE < line.length ? '…' : ''}`;
}
