import { useChat } from '../chat/chat.ts';
import { formatCost, formatTokens } from '../lib/format.ts';

const NEARLY_FULL_PERCENT = 85;

export function Usage() {
  const session = useChat((chat) => chat.session);
  return (
    <div className="usage">
      {session && session.cost > 0 && <small title="Cost of this chat">{formatCost(session.cost)}</small>}
      {session && session.contextWindow > 0 && (
        <ContextMeter used={session.contextTokens} size={session.contextWindow} />
      )}
    </div>
  );
}

function ContextMeter({ used, size }: { used: number; size: number }) {
  const percent = Math.min(100, Math.ceil((used / size) * 100));
  const tokens = `${formatTokens(used)} of ${formatTokens(size)} tokens`;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a <meter> cannot be drawn as a ring
    <small
      className={percent >= NEARLY_FULL_PERCENT ? 'meter caution' : 'meter'}
      role="meter"
      aria-label="Context used"
      aria-valuenow={percent}
      aria-valuetext={tokens}
      title={`Context used: ${tokens}`}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6" />
        <circle cx="8" cy="8" r="6" pathLength="100" strokeDasharray={`${percent} 100`} />
      </svg>
      {percent}%
    </small>
  );
}
