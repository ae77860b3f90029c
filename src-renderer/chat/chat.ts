import { create } from 'zustand';
import { messageOf } from '../../src-main/protocol/frames.ts';
import type { Params } from '../../src-main/protocol/methods.ts';
import type { Block, ChatMessage, Draft, Session } from '../../src-main/protocol/shapes.ts';
import { gateway, isOnline, whenOnline } from '../gateway/connection.ts';
import { newId } from '../lib/ids.ts';
import { attempt } from '../ui/toasts.ts';

const PAGE = 200;

/** The chat that this window shows. */
interface ChatState {
  key: string;
  loaded: boolean;
  /** The message that the list counts its positions from. While it stays, so does the reader's place. */
  anchorId?: string | undefined;
  messages: ChatMessage[];
  hasMore: boolean;
  session?: Session | undefined;
  draft?: Draft | undefined;
  /** What the running tool has printed so far. */
  liveOutput?: { toolCallId: string; text: string } | undefined;
  /** The latest finished reply, for screen readers. */
  announcement?: string;
  error?: string | undefined;
}

const blank = (key: string): ChatState => ({ key, loaded: false, messages: [], hasMore: false });

export const useChat = create(() => blank(''));
const { getState: get, setState: set } = useChat;

export const titleOf = (session?: Session) => session?.title || 'New chat';
export const textOf = (content: Block[]) =>
  content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n');

/** The fetch in flight, with what arrived during it and so may be newer than its answer. */
let fetching: { messages: ChatMessage[]; session?: Session } | undefined;
let fetchingOlder = false;
let nextDraft: Draft | undefined;

const merged = (messages: ChatMessage[], newer: ChatMessage[]) => [
  ...messages,
  ...newer.filter(({ id }) => !messages.some((known) => known.id === id)),
];

function anchored(messages: ChatMessage[]) {
  const anchor = messages.find(({ id }) => id === get().anchorId) ?? messages.find(({ role }) => role !== 'toolResult');
  return { messages, anchorId: anchor?.id };
}

export function openChat(key: string): void {
  if (key === get().key) return;
  nextDraft = undefined;
  set(blank(key), true);
  if (isOnline()) void fetchHistory();
}

export async function fetchHistory(): Promise<void> {
  const { key } = get();
  if (!key) return;
  const meanwhile: typeof fetching = { messages: [] };
  fetching = meanwhile;
  const current = () => fetching === meanwhile && get().key === key;
  try {
    const history = await gateway.request('chat.history', { sessionKey: key, limit: PAGE });
    if (!current()) return;
    const overlap = get().messages.findIndex(({ id }) => id === history.messages[0]?.id);
    const older = get().messages.slice(0, Math.max(0, overlap));
    set({
      loaded: true,
      error: undefined,
      ...anchored(merged([...older, ...history.messages], meanwhile.messages)),
      hasMore: older.length > 0 ? get().hasMore : history.hasMore,
      session: meanwhile.session ?? history.session,
      draft: meanwhile.messages.some(({ role }) => role === 'assistant') ? undefined : history.draft,
    });
  } catch (error) {
    if (current()) set({ loaded: false, error: messageOf(error) });
  } finally {
    if (current()) fetching = undefined;
  }
}

export async function fetchOlder(): Promise<void> {
  const { key, messages, hasMore } = get();
  const [first] = messages;
  if (!hasMore || !first || fetchingOlder) return;
  fetchingOlder = true;
  await attempt(
    gateway.request('chat.history', { sessionKey: key, limit: PAGE, before: first.id }).then((older) => {
      if (get().messages[0] === first)
        set({ messages: [...older.messages, ...get().messages], hasMore: older.hasMore });
    }),
  );
  fetchingOlder = false;
}

export const stop = () => attempt(gateway.request('chat.abort', { sessionKey: get().key }));
export const retry = () => attempt(gateway.request('chat.retry', { sessionKey: get().key, idempotencyKey: newId() }));
export const resend = (replaces: string, message: string) =>
  attempt(gateway.request('chat.send', { sessionKey: get().key, idempotencyKey: newId(), message, replaces }));

export const configure = (choices: Omit<Params<'sessions.patch'>, 'key'>) =>
  attempt(gateway.request('sessions.patch', { key: get().key, ...choices }).then(showSession));

function showSession(session: Session): void {
  if (session.key !== get().key) return;
  if (fetching) fetching.session = session;
  set({ session });
}

/** Deltas can come far faster than frames, so only the last of each frame is drawn. */
function showDraftSoon(draft: Draft): void {
  if (!nextDraft) {
    requestAnimationFrame(() => {
      if (nextDraft) set({ draft: nextDraft });
      nextDraft = undefined;
    });
  }
  nextDraft = draft;
}

function dropDraft(alongside: Partial<ChatState> = {}): void {
  nextDraft = undefined;
  set({ draft: undefined, ...alongside });
}

whenOnline(fetchHistory);
gateway.on('session.changed', ({ session }) => showSession(session));

gateway.on('session.rewound', ({ sessionKey }) => {
  if (sessionKey === get().key) void fetchHistory();
});

gateway.on('session.message', ({ sessionKey, message }) => {
  if (sessionKey !== get().key) return;
  if (fetching) return void fetching.messages.push(message);
  const longer = anchored(merged(get().messages, [message]));
  if (message.role === 'assistant') dropDraft(longer);
  else set(message.role === 'toolResult' ? { ...longer, liveOutput: undefined } : longer);
});

gateway.on('chat', (event) => {
  if (event.sessionKey !== get().key) return;
  if (event.state === 'delta') showDraftSoon(event.message);
  else if (event.state === 'final') dropDraft({ announcement: textOf(event.message.content) });
  else dropDraft({ announcement: event.state === 'error' ? event.errorMessage : 'Stopped.' });
});

gateway.on('agent', (event) => {
  if (event.sessionKey !== get().key || event.stream !== 'tool' || event.data.phase !== 'update') return;
  set({ liveOutput: { toolCallId: event.data.toolCallId, text: event.data.result ?? '' } });
});
