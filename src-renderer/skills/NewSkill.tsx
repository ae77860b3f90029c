import { useState } from 'react';
import { messageOf } from '../../src-main/protocol/frames.ts';
import { gateway } from '../gateway/connection.ts';
import { Field } from '../ui/Field.tsx';
import { Form } from '../ui/Form.tsx';
import { FormButtons, Modal } from '../ui/Modal.tsx';
import { Notice } from '../ui/Notice.tsx';

export function NewSkill({ onCreated, onClose }: { onCreated(path: string, name: string): void; onClose(): void }) {
  const [name, setName] = useState('');
  const [description, setDescription] = useState('');
  const [error, setError] = useState<string>();

  const create = () =>
    gateway.request('skills.create', { name, description }).then(
      ({ filePath }) => onCreated(filePath, name),
      (refusal) => setError(messageOf(refusal)),
    );

  return (
    <Modal title="New skill" onClose={onClose}>
      <Form onSubmit={create}>
        <Field
          label="Name"
          hint="Lower-case letters, digits and hyphens."
          placeholder="weekly-report"
          maxLength={64}
          value={name}
          onText={(text) => setName(text.toLowerCase().replaceAll(' ', '-'))}
        />
        <Field
          label="Description"
          hint="Limpet reads this to decide when to use the skill."
          placeholder="Write my Friday status report"
          maxLength={1024}
          value={description}
          onText={setDescription}
        />
        {error && <Notice tone="error">{error}</Notice>}
        <FormButtons verb="Create" ready={Boolean(name && description.trim())} onCancel={onClose} />
      </Form>
    </Modal>
  );
}
