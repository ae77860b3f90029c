import type { ReactNode } from 'react';

/** The scrolling body of a page that is a column of sections. */
export function Sections({ children }: { children: ReactNode }) {
  return (
    <div className="sections-scroller">
      <div className="sections column">{children}</div>
    </div>
  );
}

export function Section({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section className="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {action}
      </header>
      {children}
    </section>
  );
}
