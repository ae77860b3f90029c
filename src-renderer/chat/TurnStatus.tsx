import { RotateCcw } from 'lucide-react';
import type { ChatMessage } from '../../src-main/protocol/shapes.ts';
import { Button } from '../ui/Button.tsx';
import { Progress } from '../ui/Spinner.tsx';
import { retry, useChat } from './chat.ts';

/** Whether the latest turn ended with neither a reply nor an error, as it does when stopped early. */
function endedEarly(messages: ChatMessage[]): boolean {
  const last = messages.findLast((message) => message.role !== 'system' || message.level === 'error');
  if (last?.role === 'assistant') return last.stopReason === 'toolUse';
  return last?.role === 'user' || last?.role === 'toolResult';
}

/** The end of the list: what the turn is doing, and the messages that wait to join it. */
export function TurnStatus({ context }: { context: { callingTool: boolean } }) {
  const session = useChat((chat) => chat.session);
  const messages = useChat((chat) => chat.messages);
  const writing = useChat((chat) => Boolean(chat.draft?.content.length));
  const queued = session?.queued.filter(({ id }) => !messages.some((message) => message.id === id)) ?? [];
  const activity = session?.activity ?? (writing || context.callingTool ? undefined : 'Working…');

  return (
    <div className="turn-status column">
      {session?.running && activity && <Progress>{activity}</Progress>}
      {!session?.running && queued.length === 0 && endedEarly(messages) && (
        <div className="message-actions shown late">
          <small>Stopped</small>
          <Button tone="quiet" onClick={retry}>
            <RotateCcw /> Continue
          </Button>
        </div>
      )}
      {queued.map(({ id, text }) => (
        <div key={id} className="user-message queued late">
          <div className="bubble">{text || 'Attachment'}</div>
          <small>Queued for the next step</small>
        </div>
      ))}
    </div>
  );
}
