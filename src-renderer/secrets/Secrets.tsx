import { Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { Params } from '../../src-main/protocol/methods.ts';
import type { NamedSecret } from '../../src-main/protocol/safety.ts';
import { gateway } from '../gateway/connection.ts';
import { Button } from '../ui/Button.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Confirm } from '../ui/Modal.tsx';
import { Row } from '../ui/Row.tsx';
import { Section } from '../ui/Section.tsx';
import { attempt } from '../ui/toasts.ts';
import { SecretForm } from './SecretForm.tsx';
import { useSecrets } from './secrets.ts';

const NEVER_SEEN = 'The model knows a secret by its name, and never sees its value.';

const save = (secret: Params<'secrets.set'>) => gateway.request('secrets.set', secret);

export function Secrets() {
  const stored = useSecrets();
  const [adding, setAdding] = useState(false);

  const add = (
    <Button onClick={() => setAdding(true)}>
      <Plus /> Add secret
    </Button>
  );
  return (
    <Section title="Secrets" action={add}>
      <Loaded from={stored}>
        {({ secrets }) =>
          secrets.length === 0 ? (
            <Row title="No secrets yet" note={`Enter keys and tokens here, not in a chat. ${NEVER_SEEN}`} />
          ) : (
            secrets.map((secret) => <Secret key={secret.name} secret={secret} onGone={stored.reload} />)
          )
        }
      </Loaded>
      {adding && (
        <SecretForm
          purpose="add"
          title="Add a secret"
          description={NEVER_SEEN}
          verb="Add"
          save={save}
          onClose={() => setAdding(false)}
        />
      )}
    </Section>
  );
}

function Secret({ secret, onGone }: { secret: NamedSecret; onGone(): unknown }) {
  const { name, hosts, storage } = secret;
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const close = () => setDialog(undefined);

  const note = (
    <>
      {hosts.length > 0 ? `For ${hosts.join(', ')}` : 'Asks before each use'} ·{' '}
      {storage === 'file' ? <span className="caution">In a file that is not encrypted</span> : 'In the system keychain'}
    </>
  );
  return (
    <Row title={<code>{name}</code>} note={note}>
      <Button aria-label={`Edit ${name}`} onClick={() => setDialog('edit')}>
        Edit
      </Button>
      <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => setDialog('delete')} />
      {dialog === 'edit' && (
        <SecretForm
          purpose="edit"
          title={`Edit ${name}`}
          description={NEVER_SEEN}
          verb="Save"
          initial={secret}
          save={save}
          onClose={close}
        />
      )}
      {dialog === 'delete' && (
        <Confirm
          title={`Delete ${name}?`}
          description="Its value is forgotten, and commands that name it stop working."
          verb="Delete"
          onConfirm={() => attempt(gateway.request('secrets.delete', { name }).then(onGone))}
          onClose={close}
        />
      )}
    </Row>
  );
}
