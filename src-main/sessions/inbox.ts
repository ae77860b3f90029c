import type { Input } from '../agent/history.ts';
import type { Database } from '../store/database.ts';

/** How long a repeated idempotency key is recognised. */
const REMEMBER_MS = 24 * 3_600_000;

export interface Outcome {
  status: 'ok' | 'aborted' | 'error';
  /** The reply, or what went wrong. */
  text: string;
  usage: { input: number; output: number };
}

export type Inbox = ReturnType<typeof openInbox>;

/** Every input is stored here before it is acknowledged, and stays unfinished until its turn has ended. */
export function openInbox(db: Database) {
  const insert = db.prepare('INSERT INTO inbox (id, sessionKey, receivedAt, input) VALUES (?, ?, ?, ?)');
  const select = db.prepare<[string], { outcome: string | null }>('SELECT outcome FROM inbox WHERE id = ?');
  const countStart = db
    .prepare<[string], number>('UPDATE inbox SET starts = starts + 1 WHERE id = ? RETURNING starts')
    .pluck();
  const close = db.prepare('UPDATE inbox SET input = NULL, outcome = ? WHERE id = ?');
  const expire = db.prepare('DELETE FROM inbox WHERE outcome IS NOT NULL AND receivedAt < ?');
  let expiredAt = 0;

  return {
    add(sessionKey: string, input: Input): void {
      insert.run(input.id, sessionKey, Date.now(), JSON.stringify(input));
      if (Date.now() - expiredAt < REMEMBER_MS / 24) return;
      expiredAt = Date.now();
      expire.run(expiredAt - REMEMBER_MS);
    },

    outcomeOf(id: string): Outcome | undefined {
      const outcome = select.get(id)?.outcome;
      return outcome ? (JSON.parse(outcome) as Outcome) : undefined;
    },

    /** Returns how many times its turn has now been started. */
    start: (id: string) => countStart.get(id) ?? 1,

    finish: db.transaction((ids: string[], outcome: Outcome) => {
      for (const id of ids) close.run(JSON.stringify(outcome), id);
    }),

    forget: (sessionKey: string) =>
      void db.prepare('DELETE FROM inbox WHERE sessionKey = ? AND outcome IS NOT NULL').run(sessionKey),

    unfinished: () =>
      db
        .prepare<[], { sessionKey: string; input: string }>(
          'SELECT sessionKey, input FROM inbox WHERE outcome IS NULL ORDER BY rowid',
        )
        .all()
        .map(({ sessionKey, input }) => ({ sessionKey, input: JSON.parse(input) as Input })),
  };
}
