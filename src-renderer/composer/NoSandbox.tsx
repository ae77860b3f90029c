import { useState } from 'react';
import { useStatus } from '../gateway/status.ts';
import { recall, remember } from '../lib/storage.ts';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';

const SEEN = 'no-sandbox-seen';

/** Said until the owner has taken note, and again if the reason changes. */
export function NoSandbox() {
  const sandbox = useStatus(({ status }) => status?.sandbox);
  const [seen, setSeen] = useState(() => recall<string>(SEEN));
  const reason = sandbox?.reason ?? '';
  if (sandbox?.backend !== 'none' || seen === reason) return null;

  function dismiss() {
    remember(SEEN, reason);
    setSeen(reason);
  }

  return (
    <Notice tone="info" actions={<Button onClick={dismiss}>Got it</Button>}>
      There is no sandbox here, so Limpet asks before it runs a command. Settings says why.
    </Notice>
  );
}
