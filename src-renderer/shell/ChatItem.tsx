import { Ellipsis, Pencil, Trash } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { memo, useRef, useState } from 'react';
import type { Session } from '../../src-main/protocol/shapes.ts';
import { useApprovals } from '../approvals/approvals.ts';
import { titleOf, useChat } from '../chat/chat.ts';
import { gateway } from '../gateway/connection.ts';
import { Field } from '../ui/Field.tsx';
import { Form } from '../ui/Form.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Menu } from '../ui/Menu.tsx';
import { Confirm, FormButtons, Modal } from '../ui/Modal.tsx';
import { Spinner } from '../ui/Spinner.tsx';
import { attempt } from '../ui/toasts.ts';
import { goToChat, useNavigation } from './navigation.ts';

/** How much of a snippet may come before the match, so that the match stays within its two lines. */
const LEAD_IN = 24;

export const ChatItem = memo(function ChatItem({ session, search }: { session: Session; search?: string | undefined }) {
  const { key, snippet, running } = session;
  const title = titleOf(session);
  const open = useChat((chat) => chat.key === key);
  const current = useNavigation(({ page }) => open && page === 'chat');
  const needsYou = useApprovals(({ pending }) => pending.some(({ request }) => request.sessionKey === key));
  const [dialog, setDialog] = useState<'rename' | 'delete'>();
  const options = useRef<HTMLButtonElement>(null);
  const close = () => setDialog(undefined);

  function show(chosen: typeof dialog) {
    // The dialog hands focus back to whatever had it, and the menu is about to go.
    options.current?.focus();
    setDialog(chosen);
  }

  return (
    <li className="chat-item">
      <button
        type="button"
        className="nav-item"
        aria-current={current ? 'page' : undefined}
        onClick={() => goToChat(key)}
      >
        <span className="nav-text">
          <span className="truncate">{title}</span>
          {snippet && search && <Snippet text={snippet} search={search} />}
        </span>
        {(needsYou || running) && (
          <span className="chat-mark" role="img" aria-label={needsYou ? 'Needs you' : 'Working'}>
            {needsYou ? <span className="dot" /> : <Spinner />}
          </span>
        )}
      </button>
      <Menu trigger={<IconButton ref={options} icon={Ellipsis} label={`Options for ${title}`} />}>
        <DropdownMenu.Item className="option" onSelect={() => show('rename')}>
          <Pencil /> Rename
        </DropdownMenu.Item>
        <DropdownMenu.Item className="option" onSelect={() => show('delete')}>
          <Trash /> Delete
        </DropdownMenu.Item>
      </Menu>
      {dialog === 'rename' && <Rename session={session} onClose={close} />}
      {dialog === 'delete' && (
        <Confirm
          title="Delete this chat?"
          description={`“${title}” will be removed for good. What Limpet wrote to its memory stays.`}
          verb="Delete"
          onConfirm={() => attempt(gateway.request('sessions.delete', { key }))}
          onClose={close}
        />
      )}
    </li>
  );
});

function Snippet({ text, search }: { text: string; search: string }) {
  const at = text.toLowerCase().indexOf(search.toLowerCase());
  if (at < 0) return <small className="clamp">{text}</small>;
  return (
    <small className="clamp">
      {at > LEAD_IN ? `…${text.slice(at - LEAD_IN, at).replace(/^\S*\s/, '')}` : text.slice(0, at)}
      <mark>{text.slice(at, at + search.length)}</mark>
      {text.slice(at + search.length)}
    </small>
  );
}

function Rename({ session, onClose }: { session: Session; onClose(): void }) {
  const [title, setTitle] = useState(session.title);

  async function rename() {
    if (await attempt(gateway.request('sessions.patch', { key: session.key, title }))) onClose();
  }

  return (
    <Modal title="Rename chat" onClose={onClose}>
      <Form onSubmit={rename}>
        <Field label="Title" maxLength={200} value={title} onText={setTitle} />
        <FormButtons verb="Rename" ready={title.trim() !== ''} onCancel={onClose} />
      </Form>
    </Modal>
  );
}
