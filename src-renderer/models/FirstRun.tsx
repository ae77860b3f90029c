import { useStatus } from '../gateway/status.ts';
import { shortModelName } from '../lib/format.ts';
import { bridge } from '../lib/host.ts';
import { useConfig } from '../settings/config.ts';
import { SettingRow } from '../settings/SettingRow.tsx';
import { ConnectionBanner } from '../shell/Banners.tsx';
import { Problems } from '../shell/Problems.tsx';
import { Welcome } from '../shell/Welcome.tsx';
import { Button } from '../ui/Button.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Caveats } from './ConnectOutcome.tsx';
import { resetConnecting, useConnecting } from './connecting.ts';
import { useProviders } from './models.ts';
import { ProviderChooser } from './ProviderChooser.tsx';

const WITH_SANDBOX = 'Commands run in a sandbox, and Limpet asks only before something leaves it.';
const WITHOUT_SANDBOX = 'There is no sandbox on this computer, so Limpet asks before it runs a command.';

export function useIsFirstRun(): boolean {
  const hasModel = useStatus(({ status }) => Boolean(status?.model));
  const finishing = useConnecting(({ first }) => Boolean(first));
  return !hasModel || finishing;
}

export function FirstRun() {
  const providers = useProviders();
  const sandbox = useStatus(({ status }) => status?.sandbox);
  const limit = useConfig().data?.settings.find(({ key }) => key === 'spend.dailyLimit');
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
      {limit && (
        <div className="daily-limit">
          <SettingRow
            setting={{ ...limit, description: 'In US dollars. Limpet stops for the day when it is spent.' }}
          />
        </div>
      )}
      <footer>
        {sandbox && <p>{sandbox.backend === 'none' ? WITHOUT_SANDBOX : WITH_SANDBOX}</p>}
        {bridge && (
          <Button tone="quiet" onClick={() => bridge?.act({ type: 'quit' })}>
            Quit Limpet
          </Button>
        )}
      </footer>
    </Welcome>
  );
}
