import type { ReactNode } from 'react';
import { Logo } from '../ui/Logo.tsx';

/** The frame of the screens that come before the app itself. */
export function Welcome({ title, lead, children }: { title: string; lead: string; children: ReactNode }) {
  return (
    <main className="welcome">
      <div className="welcome-column">
        <header>
          <Logo size={56} />
          <h1>{title}</h1>
          <p className="muted">{lead}</p>
        </header>
        {children}
      </div>
    </main>
  );
}
