import Sqlite from 'better-sqlite3';
import { messageOf, Refusal } from '../protocol/frames.ts';
import { codeOf, unpacked } from './files.ts';

export type Database = Sqlite.Database;

/** Step N takes the state from version N to N + 1. A released step never changes. */
const MIGRATIONS = [
  `CREATE TABLE sessions (
     key TEXT PRIMARY KEY,
     sessionId TEXT NOT NULL UNIQUE,
     title TEXT NOT NULL,
     updatedAt INTEGER NOT NULL,
     listed INTEGER NOT NULL,
     model TEXT,
     thinkingLevel TEXT,
     contextTokens INTEGER NOT NULL,
     contextWindow INTEGER NOT NULL,
     cost REAL NOT NULL,
     totalTokens INTEGER NOT NULL
   );
   CREATE INDEX sessions_by_age ON sessions (listed, updatedAt);

   CREATE TABLE said (id INTEGER PRIMARY KEY, sessionId TEXT NOT NULL, entryId TEXT NOT NULL, text TEXT NOT NULL);
   CREATE INDEX said_by_entry ON said (sessionId, entryId);
   CREATE VIRTUAL TABLE said_index USING fts5 (text, content = said, content_rowid = id, tokenize = trigram);
   CREATE TRIGGER said_added AFTER INSERT ON said BEGIN
     INSERT INTO said_index (rowid, text) VALUES (new.id, new.text);
   END;
   CREATE TRIGGER said_removed AFTER DELETE ON said BEGIN
     INSERT INTO said_index (said_index, rowid, text) VALUES ('delete', old.id, old.text);
   END;

   CREATE TABLE inbox (
     id TEXT NOT NULL UNIQUE,
     sessionKey TEXT NOT NULL,
     receivedAt INTEGER NOT NULL,
     input TEXT,
     starts INTEGER NOT NULL DEFAULT 0,
     stopped INTEGER NOT NULL DEFAULT 0,
     outcome TEXT
   );
   CREATE INDEX inbox_unfinished ON inbox (receivedAt) WHERE outcome IS NULL;

   CREATE TABLE usage (
     at INTEGER NOT NULL,
     sessionId TEXT NOT NULL,
     turnId TEXT NOT NULL,
     model TEXT NOT NULL,
     tokens INTEGER NOT NULL,
     cost REAL NOT NULL,
     unpriced INTEGER NOT NULL
   );
   CREATE INDEX usage_by_time ON usage (at);

   CREATE TABLE chat_facts (sessionId TEXT, kind TEXT, value TEXT, PRIMARY KEY (sessionId, kind, value)) WITHOUT ROWID;
   CREATE TABLE outside_text (path TEXT, line TEXT, source TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (path, line)) WITHOUT ROWID;
   CREATE TABLE proposals (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     path TEXT NOT NULL,
     sessionKey TEXT NOT NULL,
     createdAt INTEGER NOT NULL,
     reason TEXT NOT NULL,
     before TEXT,
     after TEXT
   );
   CREATE TABLE audit (
     id INTEGER PRIMARY KEY,
     at INTEGER NOT NULL,
     sessionId TEXT NOT NULL,
     tool TEXT NOT NULL,
     subject TEXT NOT NULL,
     decision TEXT NOT NULL,
     reason TEXT NOT NULL
   );
   CREATE TABLE rules (id INTEGER PRIMARY KEY AUTOINCREMENT, rule TEXT NOT NULL UNIQUE, createdAt INTEGER NOT NULL);`,
];

export function openState(path: string): Database {
  const db = new Sqlite(path);
  try {
    const version = Number(db.pragma('user_version', { simple: true }));
    if (version > MIGRATIONS.length) throw new Error('a newer Limpet wrote it. Update Limpet; nothing was changed.');
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = NORMAL');
    db.pragma('secure_delete = FAST');
    for (const [index, step] of MIGRATIONS.entries()) {
      if (index >= version) db.transaction(() => db.exec(step).pragma(`user_version = ${index + 1}`))();
    }
    return db;
  } catch (error) {
    db.close();
    throw new Refusal(`${path} cannot be opened: ${messageOf(error)}`, 'UNAVAILABLE');
  }
}

/** The system holds this lock for us, so a crash releases it. Returns the function that releases it. */
export function takeLock(path: string): () => void {
  const db = new Sqlite(path, { timeout: 0 });
  try {
    db.pragma('journal_mode = OFF');
    db.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    db.close();
    if (codeOf(error) !== 'SQLITE_BUSY') throw error;
    throw new Refusal('Limpet is already running with this folder. Quit the other one first.', 'UNAVAILABLE', 'LOCKED');
  }
  return () => void db.close();
}

/** Stores and finds a row by word and by vector. Throws if a native part is missing from this build. */
export async function checkSearchEngine(): Promise<void> {
  const { getLoadablePath } = await import('sqlite-vec');
  const db = new Sqlite(':memory:');
  try {
    db.loadExtension(unpacked(getLoadablePath()));
    db.exec(`CREATE VIRTUAL TABLE words USING fts5 (text);
             CREATE VIRTUAL TABLE vectors USING vec0 (embedding float[2]);
             INSERT INTO words (rowid, text) VALUES (1, 'rock'), (2, 'shell');
             INSERT INTO vectors (rowid, embedding) VALUES (1, '[1, 0]'), (2, '[0, 1]');`);
    const byWord = db.prepare("SELECT rowid FROM words WHERE words MATCH 'shell'").pluck().get();
    const byVector = db.prepare("SELECT rowid FROM vectors WHERE embedding MATCH '[0.1, 0.9]' AND k = 1").pluck().get();
    if (byWord !== 2 || byVector !== 2) throw new Error('a test search gave the wrong row');
  } finally {
    db.close();
  }
}
