import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { ProviderOffer } from '../../src-main/protocol/shapes.ts';
import { Button } from '../ui/Button.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Row } from '../ui/Row.tsx';
import { Select } from '../ui/Select.tsx';
import { ConnectProgress } from './ConnectOutcome.tsx';
import { connectProvider, resetConnecting, useConnecting } from './connecting.ts';
import { ProviderForm } from './ProviderForm.tsx';

const focus = (element: HTMLElement | null) => element?.focus();

/** What was found on this computer, ready at one click, and then every provider with its form. */
export function ProviderChooser({ providers, onConnected }: { providers: ProviderOffer[]; onConnected?: () => void }) {
  const [chosen, setChosen] = useState<ProviderOffer>();
  const busy = useConnecting(({ waitingFor }) => Boolean(waitingFor));
  const found = providers.filter((provider) => provider.found);

  function choose(provider?: ProviderOffer) {
    resetConnecting();
    setChosen(provider);
  }

  if (chosen) {
    return (
      <section className="stack">
        <div className="provider-title">
          <IconButton icon={ChevronLeft} label="All providers" disabled={busy} onClick={() => choose()} />
          <h2 ref={focus} tabIndex={-1}>
            {chosen.name}
          </h2>
        </div>
        <ProviderForm provider={chosen} onConnected={onConnected} />
      </section>
    );
  }
  return (
    <>
      {found.length > 0 && (
        <section className="stack tight">
          <h2 className="section-label">Found on this computer</h2>
          <div className="found">
            {found.map((provider) => (
              <Found key={provider.id} provider={provider} busy={busy} onConnected={onConnected} />
            ))}
          </div>
          <ConnectProgress />
        </section>
      )}
      <section className="stack tight">
        <h2 className="section-label">{found.length > 0 ? 'Or choose a provider' : 'Choose a provider'}</h2>
        <div className="provider-grid">
          {providers.map((provider) => (
            <Button key={provider.id} disabled={busy} onClick={() => choose(provider)}>
              <span className="truncate">{provider.name}</span>
              <ChevronRight />
            </Button>
          ))}
        </div>
      </section>
    </>
  );
}

function Found({ provider, busy, onConnected }: { provider: ProviderOffer; busy: boolean; onConnected?: () => void }) {
  const { id, name, found, models = [], defaultModel } = provider;
  const [model, setModel] = useState(models.find((listed) => listed === defaultModel) ?? models[0]);

  async function use() {
    if (await connectProvider({ provider: id, model })) onConnected?.();
  }

  return (
    <Row title={name} note={found}>
      {models.length > 1 && (
        <Select label={`${name} model`} value={model} onChoose={setModel}>
          {models.map((listed) => (
            <option key={listed}>{listed}</option>
          ))}
        </Select>
      )}
      <Button tone="primary" aria-label={`Use ${name}`} disabled={busy} onClick={use}>
        Use
      </Button>
    </Row>
  );
}
