import { Markdown } from '../markdown/Markdown.tsx';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';
import { retry, textOf } from './chat.ts';
import type { MessageFrom } from './entries.ts';

export function SystemMessage({ message, canRetry }: { message: MessageFrom<'system'>; canRetry: boolean }) {
  return (
    <article className="system-message" aria-label="Notice">
      <Notice silent tone={message.level} actions={canRetry && <Button onClick={retry}>Retry</Button>}>
        <Markdown text={textOf(message.content)} />
      </Notice>
    </article>
  );
}
