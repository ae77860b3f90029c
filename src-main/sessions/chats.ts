import { rmSync } from 'node:fs';
import { ownerWordsIn } from '../agent/entries.ts';
import { overflowFolder } from '../agent/turn.ts';
import type { Providers } from '../models/providers.ts';
import type { Caller } from '../policy/policy.ts';
import type { Emit } from '../protocol/events.ts';
import { Refusal } from '../protocol/frames.ts';
import { chatKey, ONE_OFF_PREFIX } from '../protocol/keys.ts';
import type { Result } from '../protocol/methods.ts';
import type { ChatMessage, Session } from '../protocol/shapes.ts';
import type { Commands } from '../tools/commands.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Directory, SessionRow } from './directory.ts';
import { toChatMessage } from './display.ts';
import type { Inbox } from './inbox.ts';
import type { Lanes } from './lanes.ts';
import type { Transcripts } from './transcripts.ts';

const KEEP_ONE_OFFS_MS = 7 * 86_400_000;

export interface ChatsOptions {
  directory: Directory;
  transcripts: Transcripts;
  inbox: Inbox;
  lanes: Lanes;
  commands: Commands;
  providers: Providers;
  workspace: Workspace;
  emit: Emit;
  exposedBy(sessionId: string): string | undefined;
  /** Drops what other parts keep of a deleted chat. */
  forget(sessionId: string): void;
}

export type Chats = ReturnType<typeof createChats>;

/** Everything that is done to a chat besides sending to it. */
export function createChats({
  directory,
  transcripts,
  inbox,
  lanes,
  commands,
  providers,
  workspace,
  emit,
  exposedBy,
  forget,
}: ChatsOptions) {
  const summary = ({ listed: _, ...row }: SessionRow): Session => ({
    ...row,
    ...lanes.stateOf(row.key),
    exposedBy: exposedBy(row.sessionId) ?? null,
  });

  function announce(key: string): void {
    const row = directory.find(key);
    if (row) emit('session.changed', { session: summary(row), listed: row.listed === 1 });
  }

  /** Skips the queue. Ending the running turn also ends the chat's commands in the background. */
  async function stop(key: string, runId?: string): Promise<{ runIds: string[]; aborted: boolean }> {
    const { runIds, wasActive } = lanes.stop(key, runId);
    const endedCommands = (!runId || wasActive) && (await commands.stop(key));
    return { runIds, aborted: runIds.length > 0 || endedCommands };
  }

  function erase(row: SessionRow | undefined): void {
    if (!row) return;
    transcripts.remove(row);
    directory.remove(row);
    inbox.forget(row.key);
    forget(row.sessionId);
    emit('session.deleted', { sessionKey: row.key });
    rmSync(overflowFolder(workspace, row.sessionId), { recursive: true, force: true });
  }

  function whenStopped<T>(key: string, task: () => T): Promise<T> {
    void stop(key);
    return lanes.between(key, task);
  }

  return {
    /** What the policy needs to know of a chat, for a tool call made in its name. */
    identify(key: string): Pick<Caller, 'sessionKey' | 'sessionId' | 'ownerWords'> {
      return {
        sessionKey: key,
        sessionId: directory.ensure(key).sessionId,
        ownerWords: () => ownerWordsIn(transcripts.open(key).entries),
      };
    },
    announce,
    stop,
    get: (key: string) => summary(directory.ensure(key)),
    list: (limit: number, search?: string) => directory.list(limit, search).map(summary),

    history(key: string, limit: number, before?: string): Result<'chat.history'> {
      const row = directory.find(key);
      if (!row) return { sessionKey: key, messages: [], hasMore: false };
      const { entries, positionOf } = transcripts.open(key);
      const messages: ChatMessage[] = [];
      for (
        let index = (before ? (positionOf(before) ?? 0) : entries.length) - 1;
        index >= 0 && messages.length <= limit;
        index--
      ) {
        const entry = entries[index];
        const message = entry && toChatMessage(entry);
        if (message) messages.push(message);
      }
      const page = { messages: messages.slice(0, limit).reverse(), hasMore: messages.length > limit };
      return { sessionKey: key, sessionId: row.sessionId, session: summary(row), draft: lanes.draftOf(key), ...page };
    },

    image(key: string, messageId: string, index: number): Result<'chat.image'> {
      const transcript = directory.find(key) && transcripts.open(key);
      const entry = transcript?.entries[transcript.positionOf(messageId) ?? -1];
      const block = entry?.type === 'message' ? entry.message.content[index] : undefined;
      if (block?.type !== 'image') throw new Refusal('That image is no longer in this chat.');
      return { mimeType: block.mimeType, data: block.data };
    },

    async patch(key: string, changes: Partial<Pick<Session, 'title' | 'model' | 'thinkingLevel'>>): Promise<Session> {
      const window = changes.model
        ? { contextWindow: (await providers.resolve(changes.model)).model.contextWindow }
        : {};
      const given = Object.entries({ ...changes, ...window }).filter(([, value]) => value !== undefined);
      const row = directory.update(key, Object.fromEntries(given));
      announce(key);
      return summary(row);
    },

    /** The old chat stays in the list, under a key of its own. */
    reset: (key: string) =>
      whenStopped(key, () => {
        const old = directory.ensure(key);
        const archiveKey = chatKey(`before-${old.sessionId}`);
        transcripts.unload(key);
        inbox.forget(key);
        const fresh = directory.restart(key, archiveKey);
        emit('session.rewound', { sessionKey: key });
        announce(archiveKey);
        return summary(fresh);
      }),

    remove: (key: string) => whenStopped(key, () => erase(directory.find(key))),

    /** Nobody can open a one-off call's chat, so it is kept only long enough to look into its file. */
    expireOneOffs(): void {
      for (const row of directory.unlistedBefore(ONE_OFF_PREFIX, Date.now() - KEEP_ONE_OFFS_MS))
        if (!lanes.isBusy(row.key)) erase(row);
    },
  };
}
