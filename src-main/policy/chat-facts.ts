import type { Database } from '../store/database.ts';
import { Rule } from './rules.ts';

const MAX_LINKS_AT_ONCE = 2000;

/** As it is compared: the fragment is never sent, and the scheme does not carry data. */
export const plainUrl = (url: string) =>
  (URL.canParse(url) ? new URL(url).href : url).replace(/#.*|^https?:\/\//g, '').replace(/\/$/, '');

export type ChatFacts = ReturnType<typeof openChatFacts>;

/** What the policy remembers of each chat, until `/new`: its exposure, the owner's answers, and the links that it has seen. */
export function openChatFacts(db: Database) {
  const insert = db.prepare('INSERT OR IGNORE INTO chat_facts VALUES (?, ?, ?)');
  const values = db
    .prepare<[string, string], string>('SELECT value FROM chat_facts WHERE sessionId = ? AND kind = ?')
    .pluck();
  const holds = db.prepare('SELECT 1 FROM chat_facts WHERE sessionId = ? AND kind = ? AND value = ?');
  const exposedBy = (sessionId: string) => values.get(sessionId, 'exposed');

  return {
    exposedBy,
    expose: (sessionId: string, source: string) =>
      void (exposedBy(sessionId) ?? insert.run(sessionId, 'exposed', source.slice(0, 200))),
    rules: (sessionId: string) => values.all(sessionId, 'rule').map((text) => Rule.parse(JSON.parse(text))),
    grant: (sessionId: string, rule: Rule) => void insert.run(sessionId, 'rule', JSON.stringify(rule)),
    hasSeen: (sessionId: string, url: string) => holds.get(sessionId, 'link', plainUrl(url)) !== undefined,
    see: db.transaction((sessionId: string, urls: string[]) => {
      for (const url of urls.slice(0, MAX_LINKS_AT_ONCE)) insert.run(sessionId, 'link', plainUrl(url));
    }),
    forget: (sessionId: string) => void db.prepare('DELETE FROM chat_facts WHERE sessionId = ?').run(sessionId),
  };
}
