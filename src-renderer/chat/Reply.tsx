import { Lightbulb, RotateCcw } from 'lucide-react';
import { memo } from 'react';
import type { Approval, Block } from '../../src-main/protocol/shapes.ts';
import { formatCost, formatTokens, shortModelName } from '../lib/format.ts';
import { Markdown } from '../markdown/Markdown.tsx';
import { CopyButton } from '../ui/CopyButton.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Spinner } from '../ui/Spinner.tsx';
import { retry, textOf } from './chat.ts';
import { type Entry, type MessageFrom, resultOf, type ToolCall } from './entries.ts';
import { FoldButton } from './FoldButton.tsx';
import { useFold } from './kept.ts';
import { ToolRow } from './ToolRow.tsx';

const ENDINGS = { stop: '', toolUse: '', length: 'Cut off at the length limit', aborted: 'Stopped' };

interface Props {
  entry: Entry;
  canRetry: boolean;
  call?: ToolCall;
  approval?: Approval | undefined;
}

export const Reply = memo(function Reply({ entry, canRetry, call, approval }: Props) {
  const { message } = entry;
  const stored = 'stopReason' in message ? message : undefined;

  function draw(block: Block, index: number) {
    const foldKey = `${entry.after}:${index}`;
    if (block.type === 'text')
      return block.text.trim() && <Markdown key={index} text={block.text} streaming={!stored} />;
    if (block.type === 'thinking') {
      const live = !stored && index === message.content.length - 1;
      return (
        (live || block.thinking.trim()) && <Thinking key={index} foldKey={foldKey} text={block.thinking} live={live} />
      );
    }
    if (block.type !== 'toolCall') return null;
    return (
      <ToolRow
        key={index}
        foldKey={`${foldKey}:${block.id}`}
        call={block}
        result={resultOf(entry, block)}
        stage={block === call ? 'running' : !stored || call ? 'next' : 'past'}
        approval={block === call ? approval : undefined}
      />
    );
  }

  return (
    <article className="reply" aria-label="Limpet" aria-busy={!stored}>
      {message.content.map(draw)}
      {stored && stored.stopReason !== 'toolUse' && <Actions message={stored} turn={entry.turn} canRetry={canRetry} />}
    </article>
  );
});

function Thinking({ foldKey, text, live }: { foldKey: string; text: string; live: boolean }) {
  const [open, toggle] = useFold(foldKey, false);
  return (
    <div className="step">
      <FoldButton open={open} onToggle={toggle}>
        {live ? <Spinner /> : <Lightbulb />}
        {live ? 'Thinking…' : 'Thoughts'}
      </FoldButton>
      {open && (
        <div className="thinking">
          <Markdown text={text} streaming={live} />
        </div>
      )}
    </div>
  );
}

function Actions({
  message,
  turn,
  canRetry,
}: Pick<Entry, 'turn'> & { message: MessageFrom<'assistant'>; canRetry: boolean }) {
  const text = textOf(message.content);
  const ending = ENDINGS[message.stopReason] || (text.trim() ? '' : 'The model gave no answer');
  return (
    <div className={canRetry || ending ? 'message-actions shown' : 'message-actions'}>
      {text && <CopyButton text={text} label="Copy reply" />}
      {canRetry && <IconButton icon={RotateCcw} label="Retry" onClick={retry} />}
      {ending && <small>{ending}</small>}
      <small className={canRetry ? 'truncate' : 'on-hover truncate'}>
        {shortModelName(message.model)}
        {turn && turn.tokens > 0 && ` · ${formatTokens(turn.tokens)} tokens`}
        {turn && turn.cost > 0 && ` · ${formatCost(turn.cost)}`}
      </small>
    </div>
  );
}
