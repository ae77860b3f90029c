import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

const ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

interface Props {
  tone: keyof typeof ICONS;
  children: ReactNode;
  actions?: ReactNode;
  /** For a record of the past, which a screen reader should not announce each time it scrolls into view. */
  silent?: boolean;
}

export function Notice({ tone, children, actions, silent }: Props) {
  const Icon = ICONS[tone];
  const role = tone === 'error' ? 'alert' : 'status';
  return (
    <div className={`notice ${tone}`} role={silent ? undefined : role}>
      <Icon />
      <div className="notice-text">{children}</div>
      {actions && <div className="notice-actions">{actions}</div>}
    </div>
  );
}
