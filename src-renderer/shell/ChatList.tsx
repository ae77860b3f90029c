import { useEffect, useState } from 'react';
import { messageOf } from '../../src-main/protocol/frames.ts';
import type { Session } from '../../src-main/protocol/shapes.ts';
import { gateway } from '../gateway/connection.ts';
import { Pending } from '../ui/Loaded.tsx';
import { ChatItem } from './ChatItem.tsx';
import { fetchChats, fetchOlderChats, groupByDate, useChatIndex } from './chat-index.ts';

const TYPING_PAUSE_MS = 150;

export function RecentChats() {
  const { sessions, hasOlder, error } = useChatIndex();
  if (!sessions) return <Pending error={error} reload={fetchChats} />;
  if (sessions.length === 0) return <p className="list-note">Your chats will appear here.</p>;
  return (
    <>
      {groupByDate(sessions).map(([period, group]) => (
        <ChatGroup key={period} title={period} sessions={group} />
      ))}
      {hasOlder && (
        <button type="button" className="nav-item muted" onClick={fetchOlderChats}>
          Show older chats
        </button>
      )}
    </>
  );
}

export function SearchResults({ search }: { search: string }) {
  const [found, setFound] = useState<{ sessions?: Session[]; error?: string }>({});
  // A change to any chat may change the results.
  const index = useChatIndex((state) => state.sessions);

  useEffect(() => {
    let wanted = true;
    const timer = setTimeout(async () => {
      const outcome = await gateway
        .request('sessions.list', { search })
        .catch((error) => ({ error: messageOf(error) }));
      if (wanted) setFound(outcome);
    }, TYPING_PAUSE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [search, index]);

  if (!found.sessions) return <Pending error={found.error} reload={fetchChats} label="Searching…" />;
  if (found.sessions.length > 0) return <ChatGroup title="Results" sessions={found.sessions} search={search} />;
  return (
    <p className="list-note" role="status">
      No chat mentions “{search}”.
    </p>
  );
}

function ChatGroup({ title, sessions, search }: { title: string; sessions: Session[]; search?: string }) {
  return (
    <>
      <h2 className="list-heading">{title}</h2>
      <ul>
        {sessions.map((session) => (
          <ChatItem key={session.key} session={session} search={search} />
        ))}
      </ul>
    </>
  );
}
