import './composer.css';
import { ArrowUp, FileText, Paperclip, Square, X } from 'lucide-react';
import { type ClipboardEvent, useEffect, useLayoutEffect, useRef } from 'react';
import { stop, useChat } from '../chat/chat.ts';
import { useEnterKey } from '../lib/useEnterKey.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Spinner } from '../ui/Spinner.tsx';
import { ChatChoices } from './ChatChoices.tsx';
import { NoSandbox } from './NoSandbox.tsx';
import { OutsideMark } from './OutsideMark.tsx';
import type { PickedFile } from './read-file.ts';
import { Usage } from './Usage.tsx';
import { attach, detach, focusComposer, isSendable, send, setText, unsentIn, useUnsent } from './unsent.ts';
import { useSuggestions } from './useSuggestions.tsx';

export function Composer({ chatKey }: { chatKey: string }) {
  const unsent = useUnsent(({ chats }) => chats[chatKey]) ?? unsentIn(chatKey);
  const focusRequests = useUnsent((state) => state.focusRequests);
  const running = useChat((chat) => chat.session?.running);
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const suggestions = useSuggestions(unsent.text, (command) => setText(chatKey, command));
  const enter = useEnterKey(() => send(chatKey));
  const sendable = isSendable(unsent);

  useEffect(() => field.current?.focus(), [focusRequests]);

  useLayoutEffect(() => growToFit(field.current), [unsent.text]);

  function paste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData;
    // Office programs put a picture of the copied text beside the text itself.
    if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return;
    event.preventDefault();
    void attach(chatKey, [...files]);
  }

  /** The button that was pressed is about to go, and would take the focus with it. */
  const thenRefocus = (action: () => unknown) => () => {
    action();
    focusComposer();
  };

  return (
    <div className="composer-area column">
      <NoSandbox />
      {unsent.error && <Notice tone="error">{unsent.error}</Notice>}
      <div className="composer">
        {suggestions.list}
        {(unsent.files.length > 0 || unsent.reading > 0) && (
          <div className="attachments">
            {unsent.files.map((file) => (
              <Picked key={file.id} file={file} onRemove={thenRefocus(() => detach(chatKey, file))} />
            ))}
            {unsent.reading > 0 && <Spinner />}
          </div>
        )}
        <textarea
          ref={field}
          rows={1}
          dir="auto"
          aria-label="Message"
          placeholder={running ? 'Add to what Limpet is doing…' : 'Message Limpet…'}
          value={unsent.text}
          onChange={(event) => setText(chatKey, event.target.value)}
          onPaste={paste}
          {...suggestions.fieldProps}
          {...enter}
          onKeyDown={(event) => suggestions.takesKey(event) || enter.onKeyDown(event)}
        />
        <div className="composer-bar">
          <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              void attach(chatKey, [...(target.files ?? [])]);
              target.value = '';
            }}
          />
          <ChatChoices />
          <OutsideMark />
          <Usage />
          {running && <IconButton className="round stop" icon={Square} label="Stop" onClick={thenRefocus(stop)} />}
          {(!running || sendable) && (
            <IconButton
              className="round send"
              icon={ArrowUp}
              label="Send"
              disabled={!sendable}
              onClick={thenRefocus(() => send(chatKey))}
            />
          )}
        </div>
      </div>
    </div>
  );
}

/** For browsers without `field-sizing`. */
function growToFit(field: HTMLTextAreaElement | null): void {
  if (!field || CSS.supports('field-sizing', 'content')) return;
  field.style.height = 'auto';
  field.style.height = `${field.scrollHeight}px`;
}

function Picked({ file, onRemove }: { file: PickedFile; onRemove(): void }) {
  const { fileName } = file.attachment;
  return (
    <span className="chip">
      {file.preview ? <img src={file.preview} alt="" /> : <FileText />}
      <span className="truncate">{fileName}</span>
      <IconButton icon={X} label={`Remove ${fileName}`} onClick={onRemove} />
    </span>
  );
}
