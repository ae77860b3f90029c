import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { messageOf, Refusal } from '../protocol/frames.ts';
import type { Entry } from './entry.ts';

const VERSION = 1;

const SCHEMA = `
  CREATE TABLE copies (hash TEXT PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;

  -- The folders that commands work in, and what was last seen in them.
  CREATE TABLE roots (path TEXT PRIMARY KEY, at INTEGER NOT NULL, bytes INTEGER NOT NULL);
  CREATE TABLE live (
    parent TEXT NOT NULL, name TEXT NOT NULL, stamp TEXT NOT NULL, hash TEXT, entry TEXT NOT NULL,
    PRIMARY KEY (parent, name)
  ) WITHOUT ROWID;
  CREATE INDEX live_skipped ON live (parent) WHERE entry ->> 'type' = 'skipped';
  CREATE TABLE running (turnId TEXT NOT NULL, root TEXT NOT NULL, PRIMARY KEY (turnId, root));

  CREATE TABLE turns (id TEXT PRIMARY KEY, at INTEGER NOT NULL, state TEXT NOT NULL);
  CREATE TABLE uncovered (turnId TEXT NOT NULL, path TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (turnId, path));
  CREATE TABLE changes (
    turnId TEXT NOT NULL, path TEXT NOT NULL, old TEXT, new TEXT, oldHash TEXT, newHash TEXT, shared INTEGER NOT NULL,
    PRIMARY KEY (turnId, path)
  ) WITHOUT ROWID;

  CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, hash TEXT NOT NULL, bytes INTEGER NOT NULL,
    at INTEGER NOT NULL, author TEXT NOT NULL
  );
  CREATE INDEX versions_by_path ON versions (path);`;

export const databaseFile = (folder: string) => join(folder, 'journal.sqlite');

export const parseEntry = (json: string | null | undefined) => (json ? (JSON.parse(json) as Entry) : undefined);

export type JournalDatabase = ReturnType<typeof openDatabase>;

export function openDatabase(folder: string) {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const db = new Sqlite(databaseFile(folder));
  try {
    const version = Number(db.pragma('user_version', { simple: true }));
    if (version > VERSION) throw new Error('a newer Limpet wrote it. Update Limpet; nothing was changed.');
    db.exec('PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    if (version === 0) db.transaction(() => db.exec(SCHEMA).pragma(`user_version = ${VERSION}`))();
  } catch (error) {
    db.close();
    throw new Refusal(`${databaseFile(folder)} cannot be opened: ${messageOf(error)}`, 'UNAVAILABLE');
  }
  const prepared = new Map<string, Sqlite.Statement>();
  function statement(sql: string) {
    const found = prepared.get(sql) ?? db.prepare(sql);
    prepared.set(sql, found);
    return found;
  }
  return {
    run: (sql: string, ...values: unknown[]) => void statement(sql).run(...values),
    get: <Row>(sql: string, ...values: unknown[]) => statement(sql).get(...values) as Row | undefined,
    all: <Row>(sql: string, ...values: unknown[]) => statement(sql).all(...values) as Row[],
    /** For many rows: arrays are quicker to make than objects. */
    tuples: <Row>(sql: string, ...values: unknown[]) =>
      statement(sql)
        .raw()
        .all(...values) as Row[],
    atomically: (work: () => void) => db.transaction(work)(),
    close: () => void db.close(),
  };
}
