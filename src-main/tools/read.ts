import { isUtf8 } from 'node:buffer';
import { readdir, readFile, stat } from 'node:fs/promises';
import { z } from 'zod';
import { LIMITS } from '../protocol/limits.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { ifMissing, withUnixNewlines } from '../store/files.ts';
import { head } from './clip.ts';
import { imageType } from './images.ts';
import { isPdf, pdfPages } from './pdf.ts';
import { count, defineTool, says, type ToolContext, type ToolOutput } from './tool.ts';

const MAX_FILE_BYTES = 50 * 1024 * 1024;
/** Left free for the line that says how to go on. */
const FOOTER_BYTES = 200;

const Input = z.object({
  path: z.string().min(1),
  offset: count(0).describe('First line, from 1; in a PDF, first page'),
  limit: count(),
  column: count(0),
});
type Range = Omit<z.output<typeof Input>, 'path'>;

/** Turns a path as the model wrote it into the real one. */
export type Locate = (path: string) => string;

export const readTool = (locate: Locate, redact: Redactor['redact']) =>
  defineTool({
    name: 'read',
    common: true,
    description: 'Reads a text file, an image or a PDF, or lists a folder. Long ones come in parts.',
    input: Input,
    renamed: { file_path: 'path' },
    plan({ path: given, ...range }) {
      const path = locate(given);
      return { effect: { kind: 'read', path }, run: (context) => read(path, range, context, redact) };
    },
  });

export async function readWhole(path: string): Promise<Buffer> {
  const info = await stat(path).catch(ifMissing(undefined));
  if (!info) throw new Error(`There is no file at ${path}.`);
  if (!info.isFile()) throw new Error(`${path} is not an ordinary file.`);
  if (info.size > MAX_FILE_BYTES)
    throw new Error(`${path} is over 50 MB. Use a command to take out the part that you need.`);
  return readFile(path);
}

async function read(
  path: string,
  range: Range,
  { maxBytes, signal }: ToolContext,
  redact: Redactor['redact'],
): Promise<ToolOutput> {
  const room = maxBytes - FOOTER_BYTES;
  if ((await stat(path).catch(ifMissing(undefined)))?.isDirectory()) {
    const entries = await readdir(path, { withFileTypes: true });
    const names = entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).sort();
    return says(names.length > 0 ? page(names, range, room) : 'The folder is empty.');
  }
  const bytes = await readWhole(path);
  const mimeType = imageType(bytes);
  if (mimeType && bytes.length > LIMITS.imageBytes)
    throw new Error('The image is over 3.75 MB. Make a smaller copy with a command, and read that.');
  if (mimeType) return { content: [{ type: 'image', mimeType, data: bytes.toString('base64') }] };
  if (isPdf(bytes)) return says(await readPdf(bytes, range, room, signal));
  if (bytes.subarray(0, 8192).includes(0))
    throw new Error(`${path} is not UTF-8 text, an image or a PDF. Convert it with a command.`);
  // Masked before it is paged, or a page could start in the middle of a key.
  const text = redact(withUnixNewlines(new TextDecoder().decode(bytes)));
  const warning = isUtf8(bytes) ? '' : '[Not UTF-8, so some characters are wrong.]\n';
  return says(text ? warning + page(text.replace(/\n$/, '').split('\n'), range, room) : 'The file is empty.');
}

/** As many whole lines as fit. A single line that does not fit is paged by `column`. */
export function page(lines: string[], { offset, limit = lines.length, column }: Range, maxBytes: number): string {
  const first = (offset || 1) - 1;
  const skipped = (column || 1) - 1;
  if (first >= lines.length) throw new Error(`There are only ${lines.length} lines.`);
  const shown: string[] = [];
  let room = maxBytes;
  for (let index = first; index < Math.min(lines.length, first + limit); index++) {
    const line = (lines[index] ?? '').slice(index === first ? skipped : 0);
    room -= Buffer.byteLength(line) + 1;
    if (room >= -1) shown.push(line);
    else if (index > first) break;
    else {
      const part = head(line, maxBytes);
      return `${part}\n[Line ${first + 1} goes on. Continue with offset=${first + 1}, column=${skipped + part.length + 1}.]`;
    }
  }
  const last = first + shown.length;
  return (
    shown.join('\n') +
    (last < lines.length ? `\n[Lines ${first + 1}-${last} of ${lines.length}. Continue with offset=${last + 1}.]` : '')
  );
}

async function readPdf(
  bytes: Buffer,
  { offset, limit = Number.POSITIVE_INFINITY }: Range,
  maxBytes: number,
  signal: AbortSignal,
): Promise<string> {
  const first = offset || 1;
  let text = '';
  let number = first;
  for await (const next of pdfPages(bytes, first)) {
    signal.throwIfAborted();
    if (number >= first + limit || (text && Buffer.byteLength(text + next) > maxBytes))
      return `${text}[Continue with offset=${number}.]`;
    text += next;
    number++;
  }
  return text;
}
