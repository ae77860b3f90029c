import { JsonObjectNode, JsonParser } from '@croct/json5-parser';
import type { z } from 'zod';
import { holdsNoSettings } from './parse.ts';

export type Change = [path: string[], value: z.core.util.JSONType | undefined];

/** Sets or, given undefined, removes keys. The owner's comments and layout stay. */
export function editConfigText(text: string, changes: Change[]): string {
  const source = holdsNoSettings(text) ? `${text}\n{}\n`.trimStart() : text;
  const root = JsonParser.parse(source, JsonObjectNode);
  for (const [path, value] of changes) {
    const name = path.at(-1) ?? '';
    const parent = path.slice(0, -1).reduce(objectAt, root);
    if (value === undefined) parent.delete(name);
    else parent.set(name, value);
  }
  return root.toString({
    indentationCharacter: 'space',
    object: {
      indentationSize: 2,
      entryIndentation: true,
      leadingIndentation: true,
      trailingIndentation: true,
      colonSpacing: true,
      commaSpacing: true,
    },
    array: { commaSpacing: true },
  });
}

function objectAt(parent: JsonObjectNode, name: string): JsonObjectNode {
  const existing = parent.has(name) ? parent.get(name) : undefined;
  if (existing instanceof JsonObjectNode) return existing;
  // `model: "a/b"` is short for `model: { primary: "a/b" }`.
  parent.set(name, existing && name === 'model' ? { primary: existing.toJSON() } : {});
  return parent.get(name, JsonObjectNode);
}
