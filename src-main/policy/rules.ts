import { basename } from 'node:path';
import { z } from 'zod';
import type { Database } from '../store/database.ts';

const secrets = z.array(z.string());

export const Rule = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('path'), path: z.string(), write: z.boolean() }),
  /** `words` are its subcommand; with `exact`, all of its arguments. `remotes` binds git to the servers that were shown. */
  z.object({
    kind: z.literal('program'),
    program: z.string(),
    words: z.array(z.string()),
    exact: z.boolean(),
    remotes: z.array(z.string()),
    secrets,
  }),
  z.object({
    kind: z.literal('script'),
    path: z.string(),
    hash: z.string(),
    interpreter: z.string().nullable(),
    secrets,
  }),
  /** For commands in the sandbox. */
  z.object({ kind: z.literal('host'), host: z.string(), afterOutsideText: z.boolean() }),
  /** For fetching: a private `host:port` at all, and any address on a site after outside text. */
  z.object({ kind: z.literal('address'), host: z.string() }),
  z.object({ kind: z.literal('site'), host: z.string() }),
  /** Only ever a chat's: any command, where there is no sandbox. */
  z.object({ kind: z.literal('task'), until: z.number() }),
]);
export type Rule = z.infer<typeof Rule>;

export const REGISTRIES = 'registries';
export const nameOfHost = (host: string) => (host === REGISTRIES ? 'the package registries' : host);

export function describeRule(rule: Rule): string {
  const given = 'secrets' in rule && rule.secrets.length > 0 ? `, with the secret ${rule.secrets.join(' and ')}` : '';
  switch (rule.kind) {
    case 'path':
      return `${rule.write ? 'Read and change' : 'Read'} ${rule.path}, and anything in it`;
    case 'program': {
      const to = rule.remotes.length > 0 ? ` with ${rule.remotes.join(' and ')}` : '';
      return `Run ${rule.exact ? 'exactly ' : ''}“${[basename(rule.program), ...rule.words].join(' ')}”${to}${given}`;
    }
    case 'script':
      return `Run the script ${rule.path} until it changes${given}`;
    case 'host':
      return `Let commands reach ${nameOfHost(rule.host)}${rule.afterOutsideText ? ', also after outside text' : ''}`;
    case 'address':
      return `Fetch from ${rule.host}`;
    case 'site':
      return `Fetch any address on ${rule.host}, also after outside text`;
    case 'task':
      return 'Run any command in this chat for an hour, or until it reads outside text';
  }
}

export type Rules = ReturnType<typeof openRules>;

/** What the owner has allowed for good. */
export function openRules(db: Database, onChange: () => void) {
  const select = db.prepare<[], { id: number; rule: string; createdAt: number }>(
    'SELECT * FROM rules ORDER BY id DESC',
  );
  const list = () => select.all().map((row) => ({ ...row, rule: Rule.parse(JSON.parse(row.rule)) }));
  return {
    list,
    all: (): Rule[] => list().map(({ rule }) => rule),
    add(rule: Rule): void {
      db.prepare('INSERT OR IGNORE INTO rules (rule, createdAt) VALUES (?, ?)').run(
        JSON.stringify(Rule.parse(rule)),
        Date.now(),
      );
      onChange();
    },
    revoke(id: number): void {
      db.prepare('DELETE FROM rules WHERE id = ?').run(id);
      onChange();
    },
  };
}
