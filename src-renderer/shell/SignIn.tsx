import { useState } from 'react';
import { signInWith, useConnection } from '../gateway/connection.ts';
import { Button } from '../ui/Button.tsx';
import { Field } from '../ui/Field.tsx';
import { Form } from '../ui/Form.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Welcome } from './Welcome.tsx';

export function SignIn() {
  const refusal = useConnection((connection) => connection.refusal);
  const [token, setToken] = useState('');

  return (
    <Welcome title="Sign in to Limpet" lead="This browser needs your token, once.">
      <Form onSubmit={() => signInWith(token)}>
        <Field label="Token or sign-in link" type="password" required autoFocus value={token} onText={setToken} />
        {refusal && <Notice tone="error">{refusal}</Notice>}
        <Button tone="primary" type="submit" className="large">
          Sign in
        </Button>
      </Form>
      <footer>
        <p>
          To get a sign-in link, run <code>limpet dashboard</code> where Limpet is running.
        </p>
      </footer>
    </Welcome>
  );
}
