import { ApprovalCard } from '../approvals/ApprovalCard.tsx';
import { useApprovals } from '../approvals/approvals.ts';
import { bridge } from '../lib/host.ts';
import { Logo } from '../ui/Logo.tsx';

function fitWindow(content: HTMLElement) {
  const observer = new ResizeObserver(() => {
    bridge?.act({ type: 'fit', height: Math.ceil(content.getBoundingClientRect().height) });
  });
  observer.observe(content);
  return () => observer.disconnect();
}

export default function ApprovalPopup() {
  const pending = useApprovals((state) => state.pending);
  const [oldest] = pending;

  return (
    // A new key reports the height again for each request, even when it is the same.
    <main key={oldest?.id} ref={fitWindow} className="approval-popup frameless">
      <header className="drag">
        <Logo size={16} />
        <h1>Limpet needs your approval</h1>
      </header>
      {oldest ? (
        <ApprovalCard approval={oldest} total={pending.length} />
      ) : (
        <p className="muted">Nothing is waiting.</p>
      )}
    </main>
  );
}
