import type { Approval } from '../../src-main/protocol/shapes.ts';
import { useChatIndex } from '../shell/chat-index.ts';
import { ApprovalCard } from './ApprovalCard.tsx';
import { useApprovals } from './approvals.ts';

/** The questions that have no row on screen: those of other chats and of outside callers. */
export function ApprovalDock({ except }: { except?: Approval | undefined }) {
  const pending = useApprovals((state) => state.pending).filter(({ id }) => id !== except?.id);
  const [oldest] = pending;
  const chat = useChatIndex(({ sessions }) => sessions?.find(({ key }) => key === oldest?.request.sessionKey)?.title);

  if (!oldest) return null;
  return (
    <div className="approval-dock column">
      <ApprovalCard approval={oldest} total={pending.length} origin={chat && `From “${chat}”`} />
    </div>
  );
}
