import './found.css';
import { useState } from 'react';
import type { FoundCredential } from '../../src-main/protocol/safety.ts';
import { gateway } from '../gateway/connection.ts';
import { splitPath } from '../lib/format.ts';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';
import { SecretForm } from './SecretForm.tsx';
import { useSecrets } from './secrets.ts';

const placeOf = ({ path, line }: FoundCredential) => `${splitPath(path).name}, line ${line}`;

/** Offers to move each key that was typed into a workspace file, where the model can read it. */
export function FoundCredentials() {
  const found = useSecrets().data?.found ?? [];
  const [moving, setMoving] = useState<FoundCredential>();

  return (
    <div className="found-credentials">
      {found.map((credential) => (
        <Notice
          key={credential.id}
          tone="warning"
          actions={<Button onClick={() => setMoving(credential)}>Move to secrets</Button>}
        >
          <span title={credential.path}>{placeOf(credential)}</span>, seems to hold a key that the model can read.
          <code className="truncate">{credential.preview}</code>
        </Notice>
      ))}
      {moving && (
        <SecretForm
          purpose="move"
          title="Move to secrets"
          description={`The key is taken out of ${placeOf(moving)}, and its name is left in its place.`}
          verb="Move"
          initial={{ name: moving.suggestedName, hosts: [] }}
          save={({ name, hosts }) => gateway.request('secrets.move', { id: moving.id, name, hosts })}
          onClose={() => setMoving(undefined)}
        />
      )}
    </div>
  );
}
