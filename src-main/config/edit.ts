import { type MemberNode, type Node, type ObjectNode, parse, type Token } from '@humanwhocodes/momoa';
import { holdsNoSettings } from './parse.ts';

/** Undefined removes the key. */
export type Change = [path: string[], value: unknown];

/** Changes only the text of the keys named, so the owner's comments and layout stay. */
export const editConfigText = (text: string, changes: Change[]): string =>
  changes.reduce(applyChange, holdsNoSettings(text) ? `${text}\n{}\n`.trimStart() : text);

const spanOf = ({ loc }: Node | Token) => [loc.start.offset, loc.end.offset] as const;
const nameOf = ({ name }: MemberNode) => (name.type === 'Identifier' ? name.name : name.value);
const nested = (path: string[], value: unknown) => path.reduceRight((inner, key) => ({ [key]: inner }), value);

function applyChange(text: string, [path, value]: Change): string {
  const { body, tokens = [] } = parse(text, { mode: 'json5', tokens: true });
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const indent = (depth: number) => newline + (/^[ \t]+(?=\S)/m.exec(text)?.[0] ?? '  ').repeat(depth);
  const print = (shown: unknown, depth: number) =>
    JSON.stringify(shown, null, indent(1).slice(newline.length)).replaceAll('\n', indent(depth));
  const commaAfter = (member: MemberNode) => {
    const next = tokens.find((token) => spanOf(token)[0] >= spanOf(member)[1] && !token.type.endsWith('Comment'));
    return next?.type === 'Comma' ? next : undefined;
  };

  function add(object: ObjectNode, name: string, added: unknown, depth: number): string {
    const close = spanOf(object)[1] - 1;
    const last = object.members.at(-1);
    let before = text.slice(0, close).trimEnd();
    if (last && !commaAfter(last)) before = `${before.slice(0, spanOf(last)[1])},${before.slice(spanOf(last)[1])}`;
    return `${before}${indent(depth + 1)}${JSON.stringify(name)}: ${print(added, depth + 1)}${indent(depth)}${text.slice(close)}`;
  }

  function remove(member: MemberNode): string {
    const [start, end] = spanOf(member);
    const comma = commaAfter(member);
    const rest = comma ? text.slice(end, spanOf(comma)[0]) + text.slice(spanOf(comma)[1]) : text.slice(end);
    const before = text.slice(0, start);
    return (/^\r?\n/.test(rest) ? before.trimEnd() : before) + rest;
  }

  let object = body as ObjectNode;
  for (const [depth, name] of path.entries()) {
    const below = path.slice(depth + 1);
    const member = object.members.findLast((each) => nameOf(each) === name);
    if (!member) return value === undefined ? text : add(object, name, nested(below, value), depth);
    const [start, end] = spanOf(member.value);
    const replace = (inner: string) => text.slice(0, start) + inner + text.slice(end);
    if (below.length === 0) return value === undefined ? remove(member) : replace(print(value, depth + 1));
    // `model: "a/b"` is short for `model: { primary: "a/b" }`.
    if (member.value.type !== 'Object')
      return applyChange(replace(name === 'model' ? `{ "primary": ${text.slice(start, end)} }` : '{}'), [path, value]);
    object = member.value;
  }
  return text;
}
