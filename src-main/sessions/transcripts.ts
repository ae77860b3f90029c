import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { callsIn, type Entry, isAssistant, isEntry, isUser, type Transcript } from '../agent/entries.ts';
import { textOf } from '../models/types.ts';
import type { Emit } from '../protocol/events.ts';
import { chatKey, ONE_OFF_PREFIX } from '../protocol/keys.ts';
import type { Log } from '../store/log.ts';
import { openTranscriptFile } from '../store/transcript-file.ts';
import type { Directory, SessionRow } from './directory.ts';
import { toChatMessage } from './display.ts';

const MAX_IDLE_IN_MEMORY = 24;
const TITLE_CHARS = 60;

export interface TranscriptsOptions {
  folder: string;
  directory: Directory;
  emit: Emit;
  log: Log;
  /** A transcript that a turn holds must stay the only copy. */
  isBusy(sessionKey: string): boolean;
}

export type Transcripts = ReturnType<typeof openTranscripts>;

/** Each chat's transcript. Appending to one also indexes the entry and tells the clients. */
export function openTranscripts({ folder, directory, emit, log, isBusy }: TranscriptsOptions) {
  const loaded = new Map<string, Transcript>();
  // Named by id, because a key holds colons and anything else that a caller likes.
  const pathOf = (sessionId: string) => join(folder, `${sessionId}.jsonl`);

  function note({ key, sessionId }: Pick<SessionRow, 'key' | 'sessionId'>, entry: Entry): void {
    if (key.startsWith(ONE_OFF_PREFIX) || !(isUser(entry) || isAssistant(entry))) return;
    const text = textOf(entry.message.content);
    if (text) directory.index(sessionId, entry.id, text);
    if (!isUser(entry)) return;
    const title = directory.find(key)?.title || titleFrom(text) || entry.files?.[0]?.fileName || '';
    directory.update(key, { title, listed: 1, updatedAt: entry.timestamp });
  }

  function load(row: SessionRow): Transcript {
    const { key: sessionKey, sessionId } = row;
    const file = openTranscriptFile(pathOf(sessionId), { id: sessionId, key: sessionKey }, isEntry);
    if (file.damagedLines > 0) log.warn(`Skipped ${file.damagedLines} damaged lines in ${pathOf(sessionId)}`);
    const transcript: Transcript = {
      sessionId,
      entries: file.entries,
      positionOf: file.positionOf,
      append(body, { id = randomBytes(8).toString('hex'), parentId = file.entries.at(-1)?.id ?? null } = {}) {
        const entry: Entry = { ...body, id, parentId, timestamp: Date.now() };
        // A call that may have run must never be forgotten.
        const dropped = file.append(entry, isAssistant(entry) && callsIn(entry.message).length > 0);
        note(row, entry);
        const message = toChatMessage(entry);
        if (dropped.length > 0) {
          directory.unindex(
            sessionId,
            dropped.map((each) => each.id),
          );
          emit('session.rewound', { sessionKey });
        }
        if (message) emit('session.message', { sessionKey, message });
        // A retry or an edit does not take back what was done to files, so the way to undo it stays.
        for (const old of dropped) if (old.type === 'notice' && old.card?.type === 'changes') transcript.append(old);
      },
    };
    return transcript;
  }

  return {
    open(sessionKey: string): Transcript {
      const transcript = loaded.get(sessionKey) ?? load(directory.ensure(sessionKey));
      loaded.delete(sessionKey);
      if (loaded.size >= MAX_IDLE_IN_MEMORY) loaded.delete([...loaded.keys()].find((key) => !isBusy(key)) ?? '');
      loaded.set(sessionKey, transcript);
      return transcript;
    },

    unload: (sessionKey: string) => void loaded.delete(sessionKey),

    remove({ key, sessionId }: SessionRow): void {
      loaded.delete(key);
      rmSync(pathOf(sessionId), { force: true });
    },

    /** The files are the truth: when the list of chats is lost, it is made again from them. */
    relist(): string[] {
      const ids = readdirSync(folder)
        .filter((name) => name.endsWith('.jsonl'))
        .map((name) => basename(name, '.jsonl'));
      const newestFirst = ids.map((id) => ({ id, at: statSync(pathOf(id)).mtimeMs })).sort((a, b) => b.at - a.at);
      for (const { id: sessionId } of newestFirst) {
        const { storedKey, entries } = openTranscriptFile(
          pathOf(sessionId),
          { id: sessionId, key: chatKey(sessionId) },
          isEntry,
        );
        // Older files under one key were put aside by /new.
        const row = directory.update(directory.find(storedKey) ? chatKey(sessionId) : storedKey, { sessionId });
        for (const entry of entries) note(row, entry);
      }
      return ids;
    },
  };
}

function titleFrom(text: string): string {
  const characters = [
    ...(
      text
        .trimStart()
        .slice(0, 4 * TITLE_CHARS)
        .split('\n')[0] ?? ''
    )
      .replace(/\s+/g, ' ')
      .trim(),
  ];
  return characters.length > TITLE_CHARS
    ? `${characters
        .slice(0, TITLE_CHARS)
        .join('')
        .replace(/ \S{0,12}$/, '')}…`
    : characters.join('');
}
