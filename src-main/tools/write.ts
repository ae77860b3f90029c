import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { addedLines } from '../policy/owner-words.ts';
import { MASK } from '../secrets/redactor.ts';
import { decodeText, ifMissing, inStyleOf, textOrEmpty, withUnixNewlines, writeAtomically } from '../store/files.ts';
import { type Locate, readWhole } from './read.ts';
import { defineTool, says, type Tool } from './tool.ts';

const newText = z
  .string()
  .refine((text) => !text.includes(MASK), `"${MASK}" stands for a secret. Edit around it instead of writing it back.`);
const Edit = z.object({ oldText: z.string().min(1), newText });
type Edit = z.infer<typeof Edit>;

/** A model that writes a whole memory file from what it recalls would drop what others have added since. */
function keepingEntries(before: string, written: string): string {
  const added = addedLines(before, written);
  if (addedLines(written, before).every((line) => line.startsWith('<!--'))) return written;
  return `${before.trimEnd()}\n${added.map((line) => `${line}\n`).join('')}`;
}

export function writingTools(locate: Locate, isMemory: (path: string) => boolean): Tool[] {
  const write = defineTool({
    name: 'write',
    common: true,
    description: 'Writes a whole file, and makes its folders. To change part of a file, use edit.',
    input: z.object({ path: z.string().min(1), content: newText }),
    renamed: { file_path: 'path' },
    plan({ path: given, content }) {
      const path = locate(given);
      const whole = async () => (isMemory(path) ? keepingEntries(textOrEmpty(path), content) : content);
      async function run() {
        if ((await stat(path).catch(ifMissing(undefined)))?.isFile() === false)
          throw new Error(`${path} is not an ordinary file.`);
        const text = await whole();
        await writeAtomically(path, text);
        if (text !== content)
          return says(
            `Added the new lines to ${given}, and kept its earlier ones. Use edit to change or remove a line.`,
          );
        return says(`Wrote ${Buffer.byteLength(content)} bytes to ${given}.`);
      }
      return { effect: { kind: 'write', path, preview: content, content: whole }, run };
    },
  });

  const edit = defineTool({
    name: 'edit',
    common: true,
    description: 'Replaces text in a file. Each oldText must match exactly one place.',
    input: z.object({ path: z.string().min(1), edits: z.array(Edit).min(1) }),
    renamed: { file_path: 'path' },
    plan({ path: given, edits }) {
      const path = locate(given);
      async function content(): Promise<string> {
        const bytes = await readWhole(path);
        return inStyleOf(bytes, applyEdits(decodeText(bytes, given), edits));
      }
      async function run() {
        await writeAtomically(path, await content());
        return says(`Made ${edits.length} edit${edits.length > 1 ? 's' : ''} in ${given}.`);
      }
      const preview = edits.map((each) => `Replace:\n${each.oldText}\nWith:\n${each.newText}`).join('\n\n');
      return { effect: { kind: 'write', path, preview, content }, run };
    },
  });

  // Older skills pass one pair at the top level.
  const planEdit: Tool['plan'] = (args) =>
    edit.plan({
      edits: [{ oldText: args.oldText ?? args.old_string, newText: args.newText ?? args.new_string }],
      ...args,
    });
  return [write, { ...edit, plan: planEdit }];
}

/** All edits are matched against the original, and either all apply or none does. */
export function applyEdits(original: string, edits: Edit[]): string {
  // `read` shows every line end as a line feed, so that is what is matched.
  const text = withUnixNewlines(original);
  const crlfAt = [...original.matchAll(/\r\n/g)].map(({ index }, before) => index - before);
  const inOriginal = (position: number) => position + crlfAt.filter((at) => at < position).length;
  const spans = edits.map(({ oldText: given, newText }, index) => {
    const oldText = withUnixNewlines(given);
    const start = text.indexOf(oldText);
    if (start < 0)
      throw new Error(`Nothing was changed: edit ${index + 1}'s oldText is not in the file. Read it again.`);
    if (text.includes(oldText, start + 1))
      throw new Error(
        `Nothing was changed: edit ${index + 1}'s oldText matches several places. Include more of the text around it.`,
      );
    return { start: inOriginal(start), end: inOriginal(start + oldText.length), newText };
  });
  let result = '';
  let done = 0;
  for (const { start, end, newText } of spans.sort((a, b) => a.start - b.start)) {
    if (start < done) throw new Error('Nothing was changed: two edits overlap. Make them one.');
    result += original.slice(done, start) + newText;
    done = end;
  }
  return result + original.slice(done);
}
