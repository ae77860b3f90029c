import { Pencil } from 'lucide-react';
import { memo, useState } from 'react';
import { focusComposer } from '../composer/unsent.ts';
import { formatMoment } from '../lib/format.ts';
import { isComposing, useEnterKey } from '../lib/useEnterKey.ts';
import { Button } from '../ui/Button.tsx';
import { CopyButton } from '../ui/CopyButton.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Attachments } from './Attachments.tsx';
import { resend, textOf, useChat } from './chat.ts';
import type { MessageFrom } from './entries.ts';
import { useFold, useKept } from './kept.ts';

const FOLDED_LENGTH = 1500;

export const UserMessage = memo(function UserMessage({ message }: { message: MessageFrom<'user'> }) {
  const running = useChat((chat) => chat.session?.running);
  const [edited, setEdited] = useKept<string>(`edit:${message.id}`);
  const [whole, toggle] = useFold(message.id, false);
  const text = textOf(message.content);
  const long = text.length > FOLDED_LENGTH;

  return (
    <article className="user-message" aria-label="You">
      <Attachments message={message} />
      {edited !== undefined ? (
        <Rewrite id={message.id} text={edited} onText={setEdited} />
      ) : (
        <>
          {text && (
            <div className="bubble" dir="auto">
              {long && !whole ? `${text.slice(0, FOLDED_LENGTH)}…` : text}
              {long && (
                <button type="button" className="show-all" aria-expanded={whole} onClick={toggle}>
                  {whole ? 'Show less' : 'Show all'}
                </button>
              )}
            </div>
          )}
          <div className="message-actions">
            <small>{formatMoment(message.timestamp)}</small>
            <CopyButton text={text} label="Copy message" />
            {!running && <IconButton icon={Pencil} label="Edit message" onClick={() => setEdited(text)} />}
          </div>
        </>
      )}
    </article>
  );
});

function focusAtEnd(field: HTMLTextAreaElement | null) {
  field?.focus({ preventScroll: true });
  field?.setSelectionRange(field.value.length, field.value.length);
}

function Rewrite({ id, text, onText }: { id: string; text: string; onText(text: string | undefined): void }) {
  const [sending, setSending] = useState(false);
  const enter = useEnterKey(send);
  const ready = text.trim() !== '' && !sending;

  function close() {
    onText(undefined);
    focusComposer();
  }

  async function send() {
    if (!ready) return;
    setSending(true);
    if (await resend(id, text)) close();
    else setSending(false);
  }

  return (
    <div className="rewrite">
      <textarea
        ref={focusAtEnd}
        aria-label="Edited message"
        value={text}
        onChange={(event) => onText(event.target.value)}
        {...enter}
        onKeyDown={(event) => {
          if (event.key !== 'Escape' || isComposing(event)) return enter.onKeyDown(event);
          event.preventDefault();
          close();
        }}
      />
      <div className="buttons">
        <small>This replaces the message and all that follows it.</small>
        <Button onClick={close}>Cancel</Button>
        <Button tone="primary" disabled={!ready} onClick={send}>
          Resend
        </Button>
      </div>
    </div>
  );
}
