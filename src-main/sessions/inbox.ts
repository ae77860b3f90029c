import type { Input } from '../agent/history.ts';
import type { Database } from '../store/database.ts';

/** How long a repeated idempotency key is recognised. */
const REMEMBER_MS = 24 * 3_600_000;

export interface Outcome {
  status: 'ok' | 'aborted' | 'error';
  /** The reply, or what went wrong. */
  text: string;
  usage: { input: number; output: number };
  /** The reply reached the model's output limit. */
  cutOff?: boolean;
}

export const STOPPED: Outcome = { status: 'aborted', text: 'Stopped.', usage: { input: 0, output: 0 } };

export type Inbox = ReturnType<typeof openInbox>;

/** Every input is stored here before it is acknowledged, and stays unfinished until its turn has ended. */
export function openInbox(db: Database) {
  const insert = db.prepare('INSERT INTO inbox (id, sessionKey, receivedAt, input) VALUES (?, ?, ?, ?)');
  const select = db.prepare<[string], { sessionKey: string; outcome: string | null }>(
    'SELECT sessionKey, outcome FROM inbox WHERE id = ?',
  );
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

    find(id: string): { sessionKey: string; outcome: Outcome | null } | undefined {
      const row = select.get(id);
      return row && { ...row, outcome: JSON.parse(row.outcome ?? 'null') as Outcome | null };
    },

    /** So that a stop holds even if the gateway ends before the turn does. */
    markStopped(ids: string[]): void {
      for (const id of ids) db.prepare('UPDATE inbox SET stopped = 1 WHERE id = ?').run(id);
    },

    /** Returns how many times its turn has now been started. */
    start: (id: string) => countStart.get(id) ?? 1,

    finish: db.transaction((ids: string[], outcome: Outcome) => {
      for (const id of ids) close.run(JSON.stringify(outcome), id);
    }),

    /** Drops the stored replies, but still knows the ids. */
    forget: (sessionKey: string) =>
      void db
        .prepare(
          "UPDATE inbox SET outcome = json_set(outcome, '$.text', '') WHERE sessionKey = ? AND outcome IS NOT NULL",
        )
        .run(sessionKey),

    unfinished: () =>
      db
        .prepare<[], { sessionKey: string; input: string; stopped: 0 | 1 }>(
          'SELECT sessionKey, input, stopped FROM inbox WHERE outcome IS NULL ORDER BY rowid',
        )
        .all()
        .map(({ sessionKey, input, stopped }) => ({
          sessionKey,
          stopped: stopped === 1,
          input: JSON.parse(input) as Input,
        })),
  };
}
