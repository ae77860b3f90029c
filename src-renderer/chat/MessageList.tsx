import { ArrowDown } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { type ListRange, Virtuoso } from 'react-virtuoso';
import type { Approval } from '../../src-main/protocol/shapes.ts';
import { useUnsent } from '../composer/unsent.ts';
import { Button } from '../ui/Button.tsx';
import { Progress } from '../ui/Spinner.tsx';
import { fetchOlder, useChat } from './chat.ts';
import type { Entry, ToolCall } from './entries.ts';
import { Reply } from './Reply.tsx';
import { SystemMessage } from './SystemMessage.tsx';
import { TurnStatus } from './TurnStatus.tsx';
import { UserMessage } from './UserMessage.tsx';
import { useFollow } from './useFollow.ts';

/** The index of the anchor. Older pages count down from it, and Virtuoso needs them positive. */
const ORIGIN = 10_000_000;
/** Older messages are fetched while this many are still above, so that they arrive before they are needed. */
const LOOK_AHEAD = 30;
const OVERSCAN = { top: 800, bottom: 400 };
const ROW_GUESS_PX = 100;
const components = { Header: Beginning, Footer: TurnStatus };

interface Props {
  entries: Entry[];
  anchorId: string | undefined;
  /** The tool call at work, and the question that it waits on. */
  call: ToolCall | undefined;
  approval: Approval | undefined;
}

export function MessageList({ entries, anchorId, call, approval }: Props) {
  const draft = useChat((chat) => chat.draft);
  const after = useChat((chat) => chat.messages.at(-1)?.id);
  const running = useChat((chat) => chat.session?.running);
  const sent = useUnsent((state) => state.sent);
  const { scrollerRef, away, jumpToEnd } = useFollow();
  // Virtuoso's own way to open at the end drags the reader back there for as long as a reply grows. So it opens at the
  // top, with blank rows, and `useFollow` takes it down.
  const [landed, setLanded] = useState(false);

  const firstIndex = useMemo(
    () => ORIGIN - entries.findIndex(({ message }) => 'id' in message && message.id === anchorId),
    [entries, anchorId],
  );
  const data = useMemo(
    () => (draft ? [...entries, { message: draft, results: [], after }] : entries),
    [entries, draft, after],
  );
  const lastOfTurn = running
    ? undefined
    : entries.findLast(({ message }) => !('level' in message) || message.level === 'error');

  useEffect(() => {
    if (sent > 0) jumpToEnd();
  }, [sent, jumpToEnd]);

  function onRange({ startIndex, endIndex }: ListRange) {
    const atEnd = endIndex - firstIndex >= entries.length - 1;
    if (atEnd || startIndex > firstIndex || away) setLanded(true);
    if ((landed || atEnd) && startIndex - firstIndex < LOOK_AHEAD) void fetchOlder();
  }

  function draw(entry: Entry) {
    const { message } = entry;
    if (message.role === 'user') return <UserMessage message={message} />;
    if (message.role === 'system') return <SystemMessage message={message} canRetry={entry === lastOfTurn} />;
    const atWork = call && message.content.includes(call);
    return <Reply entry={entry} canRetry={entry === lastOfTurn} {...(atWork && { call, approval })} />;
  }

  return (
    <div className="messages">
      <Virtuoso
        role="region"
        aria-label="Messages"
        className="message-scroller"
        data={data}
        context={{ callingTool: Boolean(call) }}
        components={components}
        firstItemIndex={firstIndex}
        defaultItemHeight={ROW_GUESS_PX}
        increaseViewportBy={OVERSCAN}
        skipAnimationFrameInResizeObserver
        scrollerRef={scrollerRef}
        rangeChanged={onRange}
        itemContent={(_, entry) =>
          landed ? <div className="entry column">{draw(entry)}</div> : <div style={{ height: ROW_GUESS_PX }} />
        }
      />
      {away && (
        <Button className="jump" tone={approval ? 'primary' : 'plain'} onClick={jumpToEnd}>
          <ArrowDown />
          {approval ? 'Limpet needs you' : 'Latest'}
        </Button>
      )}
    </div>
  );
}

function Beginning() {
  const hasMore = useChat((chat) => chat.hasMore);
  return <div className="beginning">{hasMore && <Progress>Loading earlier messages…</Progress>}</div>;
}
