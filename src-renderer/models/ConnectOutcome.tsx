import type { Result } from '../../src-main/protocol/methods.ts';
import { Button } from '../ui/Button.tsx';
import { ExternalLink } from '../ui/ExternalLink.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Progress } from '../ui/Spinner.tsx';
import { resetConnecting, useConnecting } from './connecting.ts';

export function ConnectProgress() {
  const { waitingFor, signInUrl, error } = useConnecting();
  if (error) return <Notice tone="error">{error}</Notice>;
  if (waitingFor === 'test') return <Progress>Testing the model. A local one may need a while to load…</Progress>;
  if (!waitingFor) return null;
  return (
    <Notice tone="info" actions={<Button onClick={resetConnecting}>Cancel</Button>}>
      Finish signing in, in your browser. {signInUrl && <ExternalLink href={signInUrl}>Open the page</ExternalLink>}
    </Notice>
  );
}

export function Caveats({ of, onDone }: { of: Result<'models.connect'>; onDone(): void }) {
  return (
    <div className="stack">
      {of.keyStorage === 'file' && (
        <Notice tone="warning">
          <strong>Your key is not encrypted.</strong> No system keychain was available, so it is kept in a file that
          only your account can read.
        </Notice>
      )}
      {of.warning && <Notice tone="warning">{of.warning}</Notice>}
      <Button tone="primary" className="large" onClick={onDone}>
        Continue
      </Button>
    </div>
  );
}
