import '../shell/shell.css';
import { Maximize2, X } from 'lucide-react';
import { useEffect } from 'react';
import { MAIN_SESSION } from '../../src-main/protocol/keys.ts';
import { Chat } from '../chat/Chat.tsx';
import { openChat } from '../chat/chat.ts';
import { focusComposer } from '../composer/unsent.ts';
import { useStatus } from '../gateway/status.ts';
import { bridge } from '../lib/host.ts';
import { ConnectionBanner } from '../shell/Banners.tsx';
import { Button } from '../ui/Button.tsx';
import { Empty } from '../ui/Empty.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Logo } from '../ui/Logo.tsx';

const hide = () => bridge?.act({ type: 'hide' });
const showMain = () => bridge?.act({ type: 'show-main', to: { page: 'chat', sessionKey: MAIN_SESSION } });

function hideOnEscape(event: KeyboardEvent) {
  // An open menu or an input method has first claim on the key.
  if (event.key === 'Escape' && !event.defaultPrevented && !event.isComposing) hide();
}

openChat(MAIN_SESSION);

export default function QuickChat() {
  const hasModel = useStatus(({ status }) => Boolean(status?.model));

  useEffect(() => {
    addEventListener('focus', focusComposer);
    addEventListener('keydown', hideOnEscape);
    return () => {
      removeEventListener('focus', focusComposer);
      removeEventListener('keydown', hideOnEscape);
    };
  }, []);

  return (
    <main className="page quick frameless">
      <header className="page-header drag">
        <Logo size={18} />
        <h1>Limpet</h1>
        <IconButton icon={Maximize2} label="Open in main window" onClick={showMain} />
        <IconButton icon={X} label="Hide" onClick={hide} />
      </header>
      <ConnectionBanner />
      {hasModel ? (
        <Chat />
      ) : (
        <Empty
          picture={<Logo size={48} />}
          title="Choose a model first"
          action={
            <Button tone="primary" onClick={showMain}>
              Open Limpet
            </Button>
          }
        >
          It takes a minute, in the main window.
        </Empty>
      )}
    </main>
  );
}
