import type { ReactNode } from 'react';

export function Form({ onSubmit, children }: { onSubmit(): unknown; children: ReactNode }) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}
