import type { AuditEntry } from '../protocol/safety.ts';
import type { Database } from '../store/database.ts';

const MAX_ENTRIES = 100_000;
const MAX_SUBJECT_CHARS = 2000;

export type Audit = ReturnType<typeof openAudit>;

/** Every tool call with its decision and the reason, written before it runs. */
export function openAudit(db: Database, redact: (text: string) => string, onChange: () => void) {
  const insert = db.prepare(
    'INSERT INTO audit (at, sessionId, tool, subject, decision, reason) VALUES (?, ?, ?, ?, ?, ?)',
  );
  return {
    record(
      sessionId: string,
      { tool, subject, decision, reason }: Pick<AuditEntry, 'tool' | 'subject' | 'decision' | 'reason'>,
    ): void {
      const text = redact(subject).slice(0, MAX_SUBJECT_CHARS);
      const id = Number(
        insert.run(Date.now(), sessionId, tool.slice(0, 200), text, decision, redact(reason)).lastInsertRowid,
      );
      if (id % 1000 === 0) db.prepare('DELETE FROM audit WHERE id <= ?').run(id - MAX_ENTRIES);
      onChange();
    },

    list: (limit: number, before = Number.MAX_SAFE_INTEGER, onlyRefused = false) =>
      db
        .prepare<[number, number, number], AuditEntry>(
          `SELECT id, at, coalesce(key, '') AS sessionKey, coalesce(title, '') AS chatTitle, tool, subject, decision, reason
           FROM audit LEFT JOIN sessions USING (sessionId) WHERE id < ? AND (decision = 'refused' OR NOT ?) ORDER BY id DESC LIMIT ?`,
        )
        .all(before, Number(onlyRefused), limit),
  };
}
