import type { OutsideText } from '../../src-main/protocol/safety.ts';
import { ExactText, reveal } from '../approvals/ExactText.tsx';
import { ProposalCard, useProposals } from '../changes/ProposalCard.tsx';
import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';
import { countOf, formatMoment } from '../lib/format.ts';
import { useAction } from '../lib/useAction.ts';
import { useChatIndex } from '../shell/chat-index.ts';
import { Button } from '../ui/Button.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { PathName } from '../ui/PathName.tsx';
import { Row } from '../ui/Row.tsx';
import { Section } from '../ui/Section.tsx';

/** Only what is on the page is kept by one click. */
const BATCH = 20;

const useOutside = mirror(async () => (await gateway.request('outside.list', {})).items, ['activity.changed']);

export function Waiting() {
  const proposals = useProposals();
  const outside = useOutside();
  const chats = useChatIndex((index) => index.sessions);

  return (
    <Section title="Waiting for you">
      {proposals.data?.length === 0 && outside.data?.length === 0 && (
        <Row title="Nothing is waiting" note="Changes that Limpet proposes, and outside text to keep, gather here." />
      )}
      <Loaded from={proposals}>
        {(waiting) =>
          waiting.map((proposal) => {
            const chat = chats?.find(({ key }) => key === proposal.sessionKey)?.title;
            const origin = `${formatMoment(proposal.createdAt)}${chat ? ` · From “${chat}”` : ''}`;
            return <ProposalCard key={proposal.id} proposal={proposal} origin={origin} />;
          })
        }
      </Loaded>
      <Loaded from={outside}>{(items) => items.length > 0 && <Outside items={items} onKept={outside.reload} />}</Loaded>
    </Section>
  );
}

function Outside({ items, onKept }: { items: OutsideText[]; onKept(): Promise<void> }) {
  const batch = items.slice(0, BATCH);
  const act = useAction();
  const keep = (kept: OutsideText[]) =>
    act(() => gateway.request('outside.keep', { ids: kept.map(({ id }) => id) }).then(onKept));

  return (
    <div className="outside">
      <Row
        title={<h3>Written after reading outside text</h3>}
        note="These count as outside text too, until you keep them. Keep what you trust."
      >
        {items.length > 1 && (
          <Button {...keep(batch)}>Keep {items.length > BATCH ? `these ${BATCH}` : `all ${items.length}`}</Button>
        )}
      </Row>
      {batch.map((item) => (
        <Row key={item.id} title={<PathName path={item.path} />} note={about(item)} detail={linesOf(item)}>
          <Button aria-label={`Keep ${item.path}`} {...keep([item])}>
            Keep
          </Button>
        </Row>
      ))}
      {items.length > BATCH && <small>{items.length - BATCH} more come after these.</small>}
    </div>
  );
}

const about = ({ files, lines, source, at }: OutsideText) =>
  reveal(`${lines.length === 0 ? `${countOf(files, 'file')} · ` : ''}After reading ${source} · ${formatMoment(at)}`);

const linesOf = ({ lines }: OutsideText) => lines.length > 0 && <ExactText text={lines.join('\n')} />;
