import { create } from 'zustand';
import { messageOf } from '../../src-main/protocol/frames.ts';
import type { Session } from '../../src-main/protocol/shapes.ts';
import { gateway, whenOnline } from '../gateway/connection.ts';

const PAGE = 100;
const MOST = 10_000;
const DAY_MS = 86_400_000;

interface ChatIndex {
  /** Newest first. */
  sessions?: Session[];
  limit: number;
  hasOlder: boolean;
  error?: string | undefined;
}

export const useChatIndex = create<ChatIndex>(() => ({ limit: PAGE, hasOlder: false }));

export async function fetchChats(limit = useChatIndex.getState().limit): Promise<void> {
  try {
    const { sessions } = await gateway.request('sessions.list', { limit });
    useChatIndex.setState({ sessions, limit, hasOlder: sessions.length === limit && limit < MOST, error: undefined });
  } catch (error) {
    useChatIndex.setState({ error: messageOf(error) });
  }
}

export const fetchOlderChats = () => fetchChats(Math.min(useChatIndex.getState().limit * 2, MOST));

function replace(key: string, session?: Session): void {
  const others = useChatIndex.getState().sessions?.filter((other) => other.key !== key);
  if (!others) return;
  useChatIndex.setState({
    sessions: session ? [session, ...others].sort((a, b) => b.updatedAt - a.updatedAt) : others,
  });
}

whenOnline(fetchChats);
gateway.on('session.changed', ({ session, listed }) => replace(session.key, listed ? session : undefined));
gateway.on('session.deleted', ({ sessionKey }) => replace(sessionKey));

const month = new Intl.DateTimeFormat(undefined, { month: 'long', year: 'numeric' });
const midnight = (ms: number) => new Date(ms).setHours(0, 0, 0, 0);

function period(ms: number): string {
  const days = Math.round((midnight(Date.now()) - midnight(ms)) / DAY_MS);
  if (days <= 0) return 'Today';
  if (days === 1) return 'Yesterday';
  if (days <= 7) return 'Previous 7 days';
  return days <= 30 ? 'Previous 30 days' : month.format(ms);
}

export const groupByDate = (sessions: Session[]) => [...Map.groupBy(sessions, ({ updatedAt }) => period(updatedAt))];
