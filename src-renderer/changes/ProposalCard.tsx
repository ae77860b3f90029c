import { FilePen } from 'lucide-react';
import { useEffect } from 'react';
import type { Proposal } from '../../src-main/protocol/safety.ts';
import { reveal } from '../approvals/ExactText.tsx';
import { useKept } from '../chat/kept.ts';
import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';
import { splitPath } from '../lib/format.ts';
import { useAction } from '../lib/useAction.ts';
import { Button } from '../ui/Button.tsx';
import { Pending } from '../ui/Loaded.tsx';
import { PathName } from '../ui/PathName.tsx';
import { DiffView } from './DiffView.tsx';

export const useProposals = mirror(
  async () => (await gateway.request('proposals.list', {})).proposals,
  ['activity.changed'],
);

/** The gateway forgets a proposal once it is answered, so only the window that answered it knows how. */
const useOutcome = (id: number) => useKept<string>(`proposal:${id}`);

export function ProposalCard({ proposal, origin }: { proposal: Proposal; origin?: string }) {
  const { id, path, reason, before, after } = proposal;
  const { reload } = useProposals();
  const [, setOutcome] = useOutcome(id);
  const act = useAction();
  const resolve = (accept: boolean) =>
    act(async () => {
      await gateway.request('proposals.resolve', { id, accept });
      setOutcome(accept ? 'Accepted' : 'Dismissed');
      await reload();
    });

  const title = after === null ? 'Proposed deletion' : before === null ? 'Proposed new file' : 'Proposed change';
  return (
    <article className="card proposal" aria-label={`${title}: ${splitPath(path).name}`}>
      <header>
        <strong>{title}</strong>
        <PathName path={path} />
      </header>
      <small>{reveal(reason)}</small>
      <DiffView before={before} after={after} warnOfMore />
      <div className="buttons">
        {origin && <small className="truncate">{origin}</small>}
        <Button {...resolve(false)}>Dismiss</Button>
        <Button tone="primary" {...resolve(true)}>
          Accept
        </Button>
      </div>
    </article>
  );
}

/** A proposal in a chat, which shrinks to a line once it is answered. */
export function ChatProposal({ id, path }: { id: number; path: string }) {
  const { data, error, reload } = useProposals();
  const [outcome] = useOutcome(id);
  // A list fetched before this proposal was made would pass it off as answered.
  const [looked, setLooked] = useKept<boolean>(`proposal-looked:${id}`);
  useEffect(() => {
    if (!looked) void reload().then(() => setLooked(true));
  }, [looked, reload]);

  const proposal = data?.find((waiting) => waiting.id === id);
  if (proposal) return <ProposalCard proposal={proposal} />;
  if (error) return <Pending error={error} reload={reload} />;
  return (
    <p className="fold record">
      <FilePen />
      <span className="step-label">Proposed change</span>
      <code className="truncate">{reveal(splitPath(path).name)}</code>
      {looked && <small>{outcome ?? 'Answered'}</small>}
    </p>
  );
}
