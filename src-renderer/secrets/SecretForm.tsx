import { useState } from 'react';
import { messageOf } from '../../src-main/protocol/frames.ts';
import { Field } from '../ui/Field.tsx';
import { Form } from '../ui/Form.tsx';
import { FormButtons, Modal } from '../ui/Modal.tsx';
import { Notice } from '../ui/Notice.tsx';
import { useSecrets } from './secrets.ts';

interface Props {
  title: string;
  description: string;
  verb: string;
  initial?: { name: string; hosts: string[] };
  /** `add` asks for a name and a value, `move` for a name, and `edit` for a new value if there is one. */
  purpose: 'add' | 'edit' | 'move';
  save(secret: { name: string; hosts: string[]; value?: string }): Promise<unknown>;
  onClose(): void;
}

export function SecretForm({ title, description, verb, initial, purpose, save, onClose }: Props) {
  const { data, reload } = useSecrets();
  const [name, setName] = useState(initial?.name ?? '');
  const [value, setValue] = useState('');
  const [hosts, setHosts] = useState(initial?.hosts.join(', ') ?? '');
  const [error, setError] = useState<string>();
  const [saving, setSaving] = useState(false);
  const taken = purpose !== 'edit' && !saving && data?.secrets.some((secret) => secret.name === name);

  async function submit() {
    setSaving(true);
    try {
      await save({ name, hosts: hosts.split(/[\s,]+/).filter(Boolean), ...(value.trim() && { value }) });
      await reload();
      onClose();
    } catch (refusal) {
      setError(messageOf(refusal));
      setSaving(false);
    }
  }

  return (
    <Modal title={title} description={description} onClose={onClose}>
      <Form onSubmit={submit}>
        {purpose !== 'edit' && (
          <Field
            label="Name"
            hint={taken ? <span className="caution">This name is taken.</span> : 'Capitals, digits and underscores.'}
            placeholder="GITHUB_TOKEN"
            maxLength={64}
            value={name}
            onText={(text) => setName(text.toUpperCase().replace(/[\s-]/g, '_'))}
          />
        )}
        {purpose !== 'move' && (
          <Field
            label={purpose === 'add' ? 'Value' : 'New value'}
            hint={purpose === 'add' ? 'It is never shown again.' : 'Leave it empty to keep the one that is stored.'}
            type="password"
            value={value}
            onText={setValue}
          />
        )}
        <Field
          label="Hosts"
          hint="Where it may be sent unasked, with commas between."
          placeholder="api.github.com"
          value={hosts}
          onText={setHosts}
        />
        {error && <Notice tone="error">{error}</Notice>}
        <FormButtons
          verb={verb}
          ready={!saving && !taken && Boolean(name && (purpose !== 'add' || value.trim()))}
          onCancel={onClose}
        />
      </Form>
    </Modal>
  );
}
