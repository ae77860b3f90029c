import './chat.css';
import { useEffect, useMemo } from 'react';
import { ApprovalDock } from '../approvals/ApprovalDock.tsx';
import { useApprovals } from '../approvals/approvals.ts';
import { Composer } from '../composer/Composer.tsx';
import { DropZone } from '../composer/DropZone.tsx';
import { focusComposer } from '../composer/unsent.ts';
import { Empty } from '../ui/Empty.tsx';
import { Pending } from '../ui/Loaded.tsx';
import { Logo } from '../ui/Logo.tsx';
import { fetchHistory, useChat } from './chat.ts';
import { approvalFor, currentCall, toEntries } from './entries.ts';
import { MessageList } from './MessageList.tsx';

export function Chat() {
  const key = useChat((chat) => chat.key);
  const anchorId = useChat((chat) => chat.anchorId);
  const loaded = useChat((chat) => chat.loaded);
  const error = useChat((chat) => chat.error);
  const messages = useChat((chat) => chat.messages);
  const running = useChat((chat) => chat.session?.running);
  const announcement = useChat((chat) => chat.announcement);

  const entries = useMemo(() => toEntries(messages), [messages]);
  const call = running ? currentCall(entries) : undefined;
  const approval = useApprovals(({ pending }) => approvalFor(pending, key, call));

  // The button that answered is gone, and took the focus with it.
  useEffect(() => {
    if (!approval && document.activeElement === document.body) focusComposer();
  }, [approval]);

  return (
    <DropZone chatKey={key}>
      {!loaded && <Pending error={error} reload={fetchHistory} />}
      {loaded && entries.length === 0 && (
        <Empty picture={<Logo size={52} />} title="What can I do for you?">
          Ask anything, drop in a file, or type <kbd>/</kbd> for commands.
        </Empty>
      )}
      {loaded && entries.length > 0 && (
        <MessageList key={`${key}:${anchorId}`} anchorId={anchorId} entries={entries} call={call} approval={approval} />
      )}
      <div className="visually-hidden" aria-live="polite">
        {announcement && `Limpet: ${announcement}`}
      </div>
      {loaded && <ApprovalDock except={approval} />}
      <Composer key={key} chatKey={key} />
    </DropZone>
  );
}
