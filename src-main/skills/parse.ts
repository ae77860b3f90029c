import matter from 'gray-matter';
import JSON5 from 'json5';
import { z } from 'zod';
import { withUnixNewlines } from '../store/files.ts';

const names = z.union([z.string().transform((name) => [name]), z.array(z.string())]).catch([]);
const Needs = z.object({
  os: names,
  always: z.boolean().catch(false),
  requires: z.object({ bins: names, anyBins: names, env: names }).catch({ bins: [], anyBins: [], env: [] }),
});
export type Needs = z.infer<typeof Needs>;

export interface ParsedSkill {
  name: string;
  description: string;
  /** False for a skill that only the owner may call up. */
  forModel: boolean;
  needs: Needs;
}

type Fields = Record<string, unknown>;

export function parseSkill(source: string, folderName: string): ParsedSkill {
  const text = withUnixNewlines(source).trimStart();
  // Cut out here, so that gray-matter never sees a language tag: it would execute `---js`.
  const [block, header = ''] = /^---[^\n]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [''];
  const fields = readFields(header.replaceAll('\u00a0', ' '));
  const description = oneLine(fields.description) || firstParagraph(text.slice(block.length));
  if (!description)
    throw new Error('It has no description and no text. Add a "description:" line to its front matter.');
  return {
    name: oneLine(fields.name).slice(0, 100) || folderName,
    description,
    forModel: fields['disable-model-invocation'] !== true && fields['disable-model-invocation'] !== 'true',
    needs: readNeeds(fields.metadata),
  };
}

function readFields(header: string): Fields {
  let fields: Fields;
  try {
    fields = matter(`---\n${header}---\n`, {}).data;
  } catch {
    // Hand-written YAML often has an unquoted colon. Each key then takes the rest of its line and the indented ones.
    const pairs = [...header.matchAll(/^([\w-]+):(.*(?:\n[ \t}].*)*)/gm)];
    fields = Object.fromEntries(
      pairs.map(([, key, value = '']) => [key, value.trim().replace(/^[|>][+-]?\s|^(["'])([\s\S]*)\1$/, '$2')]),
    );
  }
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]));
}

function readNeeds(metadata: unknown): Needs {
  let parsed = metadata;
  try {
    if (typeof metadata === 'string') parsed = JSON5.parse(metadata);
  } catch {
    parsed = undefined;
  }
  const { openclaw, clawdbot } = (parsed ?? {}) as Fields;
  return Needs.safeParse(openclaw ?? clawdbot).data ?? Needs.parse({});
}

const oneLine = (value: unknown) =>
  ['string', 'number'].includes(typeof value) ? String(value).replace(/\s+/g, ' ').trim() : '';

function firstParagraph(body: string): string {
  const paragraphs = body.replace(/^#.*$/gm, '').split(/\n\s*\n/);
  return oneLine(paragraphs.find((paragraph) => paragraph.trim())).slice(0, 1024);
}
