import { randomUUID } from 'node:crypto';
import type { Session } from '../protocol/shapes.ts';
import type { Database } from '../store/database.ts';

/** Only the start of a longer message can be searched. */
const INDEXED_CHARS = 20_000;
const SNIPPET_CHARS = 40;

export type SessionRow = Omit<Session, 'running' | 'activity' | 'queued' | 'exposedBy'> & { listed: 0 | 1 };

export type Directory = ReturnType<typeof openDirectory>;

/** The list of chats, what each has cost, and the index that searches them. The transcripts hold the chats themselves. */
export function openDirectory(db: Database) {
  const select = db.prepare<[string], SessionRow>('SELECT * FROM sessions WHERE key = ?');
  const replace = db.prepare<SessionRow>(
    `INSERT OR REPLACE INTO sessions
     VALUES (:key, :sessionId, :title, :updatedAt, :listed, :model, :thinkingLevel, :contextTokens, :contextWindow, :cost, :totalTokens)`,
  );
  const addSaid = db.prepare('INSERT INTO said (sessionId, entryId, text) VALUES (?, ?, ?)');
  const dropSaid = db.prepare('DELETE FROM said WHERE sessionId = ? AND entryId = ?');

  const blank = (key: string): SessionRow => ({
    key,
    sessionId: randomUUID(),
    title: '',
    updatedAt: Date.now(),
    listed: 0,
    model: null,
    thinkingLevel: null,
    contextTokens: 0,
    contextWindow: 0,
    cost: 0,
    totalTokens: 0,
  });

  function update(key: string, changes: Partial<SessionRow>): SessionRow {
    const row = { ...(select.get(key) ?? blank(key)), ...changes };
    replace.run(row);
    return row;
  }

  function search(words: string[], limit: number): SessionRow[] {
    // The index holds runs of three characters, so a shorter word, such as 北京, is looked for row by row.
    const indexed = words.filter((word) => [...word].length >= 3).map((word) => `"${word.replaceAll('"', '""')}"`);
    const short = words.filter((word) => [...word].length < 3);
    const conditions = [
      ...(indexed.length > 0 ? ['said.id IN (SELECT rowid FROM said_index WHERE said_index MATCH ?)'] : []),
      ...short.map(() => 'instr(lower(text), ?)'),
    ];
    const hits = db
      .prepare<string[], [string, number]>(
        `SELECT sessionId, max(id) FROM said WHERE ${conditions.join(' AND ')} GROUP BY sessionId`,
      )
      .raw()
      .all(...(indexed.length > 0 ? [indexed.join(' ')] : []), ...short);
    const newestHit = new Map(hits);
    const textAt = db.prepare<[number], string>('SELECT text FROM said WHERE id = ?').pluck();
    return newest(-1)
      .filter(
        ({ sessionId, title }) => newestHit.has(sessionId) || words.every((word) => title.toLowerCase().includes(word)),
      )
      .slice(0, limit)
      .map((row) => ({ ...row, snippet: around(textAt.get(newestHit.get(row.sessionId) ?? 0), words[0] ?? '') }));
  }

  const newest = (limit: number) =>
    db
      .prepare<[number], SessionRow>('SELECT * FROM sessions WHERE listed = 1 ORDER BY updatedAt DESC LIMIT ?')
      .all(limit);

  return {
    find: (key: string) => select.get(key),
    ensure: (key: string) => select.get(key) ?? update(key, {}),
    update,
    unlistedBefore: (prefix: string, time: number) =>
      db
        .prepare<[number, string], SessionRow>(
          'SELECT * FROM sessions WHERE listed = 0 AND updatedAt < ? AND instr(key, ?) = 1 LIMIT 20',
        )
        .all(time, prefix),
    isEmpty: () => db.prepare('SELECT 1 FROM sessions LIMIT 1').get() === undefined,

    list(limit: number, query = ''): SessionRow[] {
      const words = query
        .toLowerCase()
        .split(/[\s\0]+/)
        .filter(Boolean);
      return words.length > 0 ? search(words, limit) : newest(limit);
    },

    /** Starts a key afresh, with the same choice of model. What it held moves to `archiveKey`. */
    restart: db.transaction((key: string, archiveKey: string) => {
      const { model, thinkingLevel } = select.get(key) ?? blank(key);
      db.prepare('UPDATE sessions SET key = ? WHERE key = ?').run(archiveKey, key);
      return update(key, { model, thinkingLevel });
    }),

    remove: db.transaction(({ key, sessionId }: SessionRow) => {
      db.prepare('DELETE FROM sessions WHERE key = ?').run(key);
      db.prepare('DELETE FROM said WHERE sessionId = ?').run(sessionId);
    }),

    index: (sessionId: string, entryId: string, text: string) =>
      void addSaid.run(sessionId, entryId, text.slice(0, INDEXED_CHARS)),
    unindex: db.transaction((sessionId: string, entryIds: string[]) => {
      for (const id of entryIds) dropSaid.run(sessionId, id);
    }),

    spend(
      key: string,
      tokens: number,
      cost: number,
      context: Pick<SessionRow, 'contextTokens' | 'contextWindow'>,
    ): void {
      const before = select.get(key) ?? blank(key);
      update(key, { ...context, cost: before.cost + cost, totalTokens: before.totalTokens + tokens });
    },
  };
}

function around(text: string | undefined, word: string): string | undefined {
  if (text === undefined) return undefined;
  const at = Math.max(0, text.toLowerCase().indexOf(word));
  const earliest = Math.max(0, at - SNIPPET_CHARS / 2);
  // Starts at a word, in scripts that have spaces.
  const start = earliest && earliest + text.slice(earliest, at).search(/\s/) + 1;
  return (
    (start > 0 ? '…' : '') +
    text
      .slice(start, start + word.length + 3 * SNIPPET_CHARS)
      .replace(/\s+/g, ' ')
      .toWellFormed()
  );
}
