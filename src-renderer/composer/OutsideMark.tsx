import { Globe } from 'lucide-react';
import { Popover } from 'radix-ui';
import { reveal } from '../approvals/ExactText.tsx';
import { useChat } from '../chat/chat.ts';
import { Button } from '../ui/Button.tsx';

/** Shows once a chat has read something that the owner did not write. */
export function OutsideMark() {
  const source = useChat((chat) => chat.session?.exposedBy);
  if (!source) return null;
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button tone="quiet" className="outside-mark" aria-label="Outside text">
          <Globe />
          <span>Outside text</span>
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="floating outside-note"
          aria-label="Outside text"
          side="top"
          sideOffset={6}
          collisionPadding={8}
        >
          <strong>This chat has read outside text</strong>
          <small>From {reveal(source)}</small>
          <p>
            Until you type <kbd>/new</kbd>, Limpet asks before it sends anything somewhere new, and only proposes
            changes to its own instructions.
          </p>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
