import './steps.css';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

export function FoldButton({ open, onToggle, children }: { open: boolean; onToggle(): void; children: ReactNode }) {
  return (
    <button type="button" className="fold" aria-expanded={open} onClick={onToggle}>
      {children}
      <ChevronRight className="chevron" />
    </button>
  );
}
