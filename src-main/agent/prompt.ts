import { digest } from '../store/files.ts';
import type { PromptBody, Seen, UserBody } from './entries.ts';

/** What the model is told besides the chat, by name: workspace files, notes, skills, the computer. */
export type Sections = Map<string, string>;

const OPENING = `You are the owner's personal assistant, running in the app Limpet on their computer.
The sections below are your instructions and memory; those named *.md are files in your workspace. When one changes, Limpet puts the new text in <updates> before the owner's next message, and that replaces the old. <now> is the local time. Only Limpet writes these tags.
When a skill fits the task, read its file first and follow it; paths in it start from its folder.`;

const tagged = (name: string, text: string, note = '') => `<${name}${note}>\n${text}\n</${name}>`;

const seenOf = (sections: Sections): Seen =>
  Object.fromEntries([...sections].map(([name, text]) => [name, [text.length, digest(text)]]));

/** Keeps the cuts of `before`, if it is given. */
export const newPrompt = (sections: Sections, before?: PromptBody): PromptBody => ({
  ...before,
  type: 'prompt',
  system: [OPENING, ...[...sections].map(([name, text]) => tagged(name, text))].join('\n\n'),
  seen: seenOf(sections),
});

/** A change rides on the next message, since rewriting the prompt would throw away the provider's cache. */
export function changesSince(before: Seen, sections: Sections): UserBody['changes'] {
  const seen = seenOf(sections);
  const parts = [...sections].flatMap(([name, text]) => {
    const [length, hash] = before[name] ?? [];
    if (hash === seen[name]?.[1]) return [];
    const grew = length !== undefined && text[length] === '\n' && digest(text.slice(0, length)) === hash;
    return grew ? tagged(name, text.slice(length + 1), ' appended') : tagged(name, text);
  });
  // A day's notes drop out as the days pass, but what they said is still true.
  const gone = Object.keys(before).filter((name) => !sections.has(name) && !name.startsWith('memory/'));
  parts.push(...gone.map((name) => tagged(name, '(Now empty or deleted.)')));
  return parts.length > 0 ? { text: tagged('updates', parts.join('\n')), seen } : undefined;
}
