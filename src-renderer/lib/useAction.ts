import { type MouseEvent, useState } from 'react';
import { attempt } from '../ui/toasts.ts';

/**
 * Makes the props of buttons that ask the gateway for something, one request at a time. The second half of a double
 * click is ignored, since by then the next item's button may stand in the same place.
 */
export function useAction() {
  const [busy, setBusy] = useState(false);
  return (action: () => Promise<unknown>) => ({
    // A button that is truly disabled would drop the keyboard's focus.
    'aria-disabled': busy,
    async onClick({ detail }: MouseEvent) {
      if (busy || detail > 1) return;
      setBusy(true);
      await attempt(action());
      setBusy(false);
    },
  });
}
