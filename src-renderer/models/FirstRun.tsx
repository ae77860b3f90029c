import { useStatus } from '../gateway/status.ts';
import { shortModelName } from '../lib/format.ts';
import { bridge } from '../lib/host.ts';
import { ConnectionBanner } from '../shell/Banners.tsx';
import { Problems } from '../shell/Problems.tsx';
import { Welcome } from '../shell/Welcome.tsx';
import { Button } from '../ui/Button.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Caveats } from './ConnectOutcome.tsx';
import { resetConnecting, useConnecting } from './connecting.ts';
import { useProviders } from './models.ts';
import { ProviderChooser } from './ProviderChooser.tsx';

export function useIsFirstRun(): boolean {
  const hasModel = useStatus(({ status }) => Boolean(status?.model));
  const finishing = useConnecting(({ first }) => Boolean(first));
  return !hasModel || finishing;
}

export function FirstRun() {
  const providers = useProviders();
  const caveat = useConnecting((state) => state.caveat);

  if (caveat) {
    return (
      <Welcome title="You are connected" lead={`Limpet will use ${shortModelName(caveat.model)}.`}>
        <Caveats of={caveat} onDone={resetConnecting} />
      </Welcome>
    );
  }
  return (
    <Welcome title="Welcome to Limpet" lead="Choose a model to begin. You can add others later.">
      <ConnectionBanner />
      <Problems />
      <Loaded from={providers} label="Looking for models on this computer…">
        {(offers) => <ProviderChooser providers={offers} />}
      </Loaded>
      <footer>
        <p>Limpet asks before every command, and before it touches files outside its workspace.</p>
        {bridge && (
          <Button tone="quiet" onClick={() => bridge?.act({ type: 'quit' })}>
            Quit Limpet
          </Button>
        )}
      </footer>
    </Welcome>
  );
}
