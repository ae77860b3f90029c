import { structuredPatch } from 'diff';

export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'gap';
  text: string;
}

const CONTEXT = 3;
/** Comparing takes time in proportion to the square of this. */
const MOST_EDITS = 1500;
const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'same' };

const withNewline = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
const line = (kind: DiffLine['kind'], text: string): DiffLine => ({ kind, text: text.replace(/\r$/, '') });
const whole = (kind: DiffLine['kind'], text: string) =>
  withNewline(text)
    .split('\n')
    .slice(0, -1)
    .map((part) => line(kind, part));

/** The changed lines with a few around them. Texts that differ too much to compare are given whole. */
export function diffLines(before: string, after: string): DiffLine[] {
  const options = { context: CONTEXT, maxEditLength: MOST_EDITS };
  const patch = structuredPatch('', '', withNewline(before), withNewline(after), '', '', options);
  if (!patch) return [...whole('removed', before), ...whole('added', after)];
  return patch.hunks.flatMap(({ newStart, lines }) => [
    ...(newStart > 1 ? [line('gap', `From line ${newStart}`)] : []),
    ...lines.map((marked) => line(KINDS[marked.charAt(0)] ?? 'same', marked.slice(1))),
  ]);
}
