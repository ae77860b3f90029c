import { Plus, X } from 'lucide-react';
import { useState } from 'react';
import type { KeyStorage, ProviderOffer } from '../../src-main/protocol/shapes.ts';
import { gateway } from '../gateway/connection.ts';
import { Caveats } from '../models/ConnectOutcome.tsx';
import { resetConnecting, useConnecting } from '../models/connecting.ts';
import { useProviders } from '../models/models.ts';
import { ProviderChooser } from '../models/ProviderChooser.tsx';
import { Button } from '../ui/Button.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Confirm, Modal } from '../ui/Modal.tsx';
import { Row } from '../ui/Row.tsx';
import { Section } from '../ui/Section.tsx';
import { attempt } from '../ui/toasts.ts';

const KEPT: Record<KeyStorage, string> = {
  keychain: 'Key kept in the system keychain',
  file: 'Key kept in a file that is not encrypted',
  config: 'Key comes from the settings file or the environment',
  none: 'No key stored',
};

export function Providers() {
  const providers = useProviders();
  const [adding, setAdding] = useState(false);
  const caveat = useConnecting((state) => state.caveat);

  function close() {
    resetConnecting();
    setAdding(false);
    void providers.reload();
  }

  const add = (
    <Button disabled={!providers.data} onClick={() => setAdding(true)}>
      <Plus /> Add provider
    </Button>
  );
  return (
    <Section title="Providers" action={add}>
      <Loaded from={providers}>
        {(offers) =>
          offers.some(({ connected }) => connected) ? (
            offers.map((offer) => <Connected key={offer.id} provider={offer} onGone={providers.reload} />)
          ) : (
            <Row title="No provider is connected" />
          )
        }
      </Loaded>
      {adding && (
        <Modal title={caveat ? 'Connected' : 'Add a provider'} className="wide" onClose={close}>
          {caveat ? (
            <Caveats of={caveat} onDone={close} />
          ) : (
            <ProviderChooser providers={(providers.data ?? []).map(withoutFoundIfConnected)} onConnected={close} />
          )}
          <IconButton className="modal-close" icon={X} label="Close" onClick={close} />
        </Modal>
      )}
    </Section>
  );
}

/** A connected provider is no discovery, but its form stays on offer, for a new key. */
const withoutFoundIfConnected = (offer: ProviderOffer) => (offer.connected ? { ...offer, found: undefined } : offer);

function Connected({ provider: { id, name, connected }, onGone }: { provider: ProviderOffer; onGone(): unknown }) {
  const [confirming, setConfirming] = useState(false);
  if (!connected) return null;
  return (
    <Row title={name} note={<span className={connected === 'file' ? 'caution' : ''}>{KEPT[connected]}</span>}>
      <Button aria-label={`Disconnect ${name}`} onClick={() => setConfirming(true)}>
        Disconnect
      </Button>
      {confirming && (
        <Confirm
          title={`Disconnect ${name}?`}
          description="Limpet stops using its models, and forgets any key that it stored."
          verb="Disconnect"
          onConfirm={() => attempt(gateway.request('models.disconnect', { provider: id }).then(onGone))}
          onClose={() => setConfirming(false)}
        />
      )}
    </Row>
  );
}
