import { TriangleAlert } from 'lucide-react';
import { reconnectNow, useConnection } from '../gateway/connection.ts';
import { useStatus } from '../gateway/status.ts';
import { Button } from '../ui/Button.tsx';
import { Spinner } from '../ui/Spinner.tsx';

export function ConnectionBanner() {
  const lost = useConnection(({ phase }) => phase === 'reconnecting');
  if (!lost) return null;
  return (
    <div className="banner" role="status">
      <Spinner />
      <span className="truncate">Connection lost. Reconnecting…</span>
      <Button tone="quiet" onClick={reconnectNow}>
        Try now
      </Button>
    </div>
  );
}

export function ProblemsBanner({ onOpen }: { onOpen(): void }) {
  const [first, ...others] = useStatus(({ status }) => status?.problems) ?? [];
  if (!first) return null;
  return (
    <div className="banner" role="status">
      <TriangleAlert />
      <span className="truncate">{first.message}</span>
      <Button tone="quiet" onClick={onOpen}>
        {others.length > 0 ? `See all ${others.length + 1}` : 'Details'}
      </Button>
    </div>
  );
}
