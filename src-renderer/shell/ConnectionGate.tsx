import './welcome.css';
import type { ReactNode } from 'react';
import { useConnection } from '../gateway/connection.ts';
import { useStatus } from '../gateway/status.ts';
import { Logo } from '../ui/Logo.tsx';
import { Progress } from '../ui/Spinner.tsx';
import { Toast } from '../ui/Toast.tsx';
import { SignIn } from './SignIn.tsx';

/** Holds a view back until the gateway has answered once. After that the view stays through a lost connection. */
export function ConnectionGate({ children }: { children: ReactNode }) {
  const phase = useConnection((connection) => connection.phase);
  const known = useStatus(({ status }) => status !== undefined);

  if (phase === 'signed-out') return <SignIn />;
  return (
    <>
      {known ? (
        children
      ) : (
        <main className="empty late">
          <Logo size={56} />
          <Progress>{phase === 'reconnecting' ? 'Limpet is not answering. Trying again…' : 'Connecting…'}</Progress>
        </main>
      )}
      <Toast />
    </>
  );
}
