import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';

export function Spinner() {
  return <LoaderCircle className="spinner" />;
}

export function Progress({ children }: { children: ReactNode }) {
  return (
    <p className="progress" role="status">
      <Spinner />
      <span>{children}</span>
    </p>
  );
}
