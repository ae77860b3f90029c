import { z } from 'zod';
import type { Rule as ListedRule } from '../protocol/shapes.ts';
import type { Database } from '../store/database.ts';

const Rule = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('exact-command'), command: z.string(), cwd: z.string(), programs: z.array(z.string()) }),
  z.object({ kind: z.literal('path'), path: z.string(), write: z.boolean() }),
]);
export type Rule = z.infer<typeof Rule>;

export function describeRule(rule: Rule): string {
  if (rule.kind === 'path') return `${rule.write ? 'Read and change' : 'Read'} ${rule.path}, and anything in it`;
  return `Run exactly “${rule.command}” in ${rule.cwd}`;
}

export type Rules = ReturnType<typeof openRules>;

/** What the owner has allowed for good. */
export function openRules(db: Database) {
  const select = db.prepare<[], { id: number; rule: string; createdAt: number }>(
    'SELECT * FROM rules ORDER BY id DESC',
  );
  const rows = () => select.all().map((row) => ({ ...row, rule: Rule.parse(JSON.parse(row.rule)) }));
  return {
    all: (): Rule[] => rows().map(({ rule }) => rule),
    list: (): ListedRule[] =>
      rows().map(({ id, rule, createdAt }) => ({ id, createdAt, description: describeRule(rule) })),
    add: (rule: Rule) =>
      void db
        .prepare('INSERT OR IGNORE INTO rules (rule, createdAt) VALUES (?, ?)')
        .run(JSON.stringify(rule), Date.now()),
    revoke: (id: number) => void db.prepare('DELETE FROM rules WHERE id = ?').run(id),
  };
}
