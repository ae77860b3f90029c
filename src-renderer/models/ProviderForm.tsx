import { useId, useState } from 'react';
import type { ProviderOffer } from '../../src-main/protocol/shapes.ts';
import { Button } from '../ui/Button.tsx';
import { ExternalLink } from '../ui/ExternalLink.tsx';
import { Field } from '../ui/Field.tsx';
import { Form } from '../ui/Form.tsx';
import { ConnectProgress } from './ConnectOutcome.tsx';
import { connectProvider, signInTo, useConnecting } from './connecting.ts';

type FieldName = 'apiKey' | 'baseUrl' | 'model';

export function ProviderForm({ provider, onConnected }: { provider: ProviderOffer; onConnected?: () => void }) {
  const [values, setValues] = useState<Partial<Record<FieldName, string | undefined>>>({});
  const busy = useConnecting(({ waitingFor }) => Boolean(waitingFor));
  const modelList = useId();
  const has = (name: FieldName) => provider[name] !== 'none';
  const hasFields = has('apiKey') || has('baseUrl') || has('model');
  const finish = (connected: boolean) => connected && onConnected?.();

  function field(name: FieldName, label: string) {
    const required = provider[name] === 'required' && !provider.found;
    return {
      label: required ? label : `${label} (optional)`,
      required,
      readOnly: busy,
      value: values[name] ?? '',
      onText: (text: string) => setValues({ ...values, [name]: text || undefined }),
    };
  }

  return (
    <Form onSubmit={() => connectProvider({ provider: provider.id, ...values }).then(finish)}>
      {provider.signIn && (
        <Button
          tone={hasFields ? 'plain' : 'primary'}
          className="large"
          disabled={busy}
          onClick={() => signInTo(provider.id).then(finish)}
        >
          {provider.signIn}
        </Button>
      )}
      {provider.signIn && hasFields && <small className="or">or</small>}
      {has('baseUrl') && (
        <Field {...field('baseUrl', 'Server address')} inputMode="url" placeholder={provider.exampleUrl} />
      )}
      {has('apiKey') && (
        <Field
          {...field('apiKey', 'API key')}
          type="password"
          hint={provider.keyUrl && <ExternalLink href={provider.keyUrl}>Get a key from {provider.name}</ExternalLink>}
        />
      )}
      {has('model') && <Field {...field('model', 'Model')} list={modelList} placeholder={provider.defaultModel} />}
      <datalist id={modelList}>
        {provider.models?.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
      <ConnectProgress />
      {(hasFields || !provider.signIn) && (
        <Button tone="primary" type="submit" className="large" disabled={busy}>
          Connect
        </Button>
      )}
    </Form>
  );
}
