import { ChangesCard } from '../changes/ChangesCard.tsx';
import { ChatProposal } from '../changes/ProposalCard.tsx';
import { Markdown } from '../markdown/Markdown.tsx';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';
import { retry, textOf } from './chat.ts';
import type { MessageFrom } from './entries.ts';

export function SystemMessage({ message, canRetry }: { message: MessageFrom<'system'>; canRetry: boolean }) {
  // Beside a card, the text only says the same, for clients that cannot draw one.
  const cards = message.content.flatMap((block) => {
    if (block.type === 'changes') return <ChangesCard key={block.turnId} turnId={block.turnId} />;
    return block.type === 'proposal' ? <ChatProposal key={block.id} id={block.id} path={block.path} /> : [];
  });
  if (cards.length > 0) return cards;
  return (
    <article className="system-message" aria-label="Notice">
      <Notice silent tone={message.level} actions={canRetry && <Button onClick={retry}>Retry</Button>}>
        <Markdown text={textOf(message.content)} />
      </Notice>
    </article>
  );
}
