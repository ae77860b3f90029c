import { X } from 'lucide-react';
import { useEffect } from 'react';
import { IconButton } from './IconButton.tsx';
import { dismissToast, useToast } from './toasts.ts';

const SHOWN_MS = 10_000;

export function Toast() {
  const message = useToast((state) => state.message);

  useEffect(() => {
    if (!message) return;
    const timer = setTimeout(dismissToast, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [message]);

  if (!message) return null;
  return (
    <div className="toast floating" role="alert">
      <span>{message}</span>
      <IconButton icon={X} label="Dismiss" onClick={dismissToast} />
    </div>
  );
}
