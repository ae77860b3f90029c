import type { ReactNode } from 'react';
import { Button } from './Button.tsx';
import { Notice } from './Notice.tsx';
import { Progress } from './Spinner.tsx';

interface PendingProps {
  error?: string | undefined;
  reload?: () => unknown;
  label?: string | undefined;
}

/** Stands where something is still loading, or has failed to. */
export function Pending({ error, reload, label = 'Loading…' }: PendingProps) {
  return (
    <div className={error ? 'pending' : 'pending late'}>
      {error ? (
        <Notice tone="error" actions={<Button onClick={() => reload?.()}>Try again</Button>}>
          {error}
        </Notice>
      ) : (
        <Progress>{label}</Progress>
      )}
    </div>
  );
}

interface Props<T> {
  from: PendingProps & { data?: T | undefined };
  label?: string;
  children(data: T): ReactNode;
}

export function Loaded<T>({ from, label, children }: Props<T>) {
  return from.data === undefined ? <Pending {...from} label={label} /> : children(from.data);
}
