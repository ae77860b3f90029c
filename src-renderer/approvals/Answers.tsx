import { useEffect, useRef, useState } from 'react';
import type { Approval, Decision } from '../../src-main/protocol/shapes.ts';
import { useEnterKey } from '../lib/useEnterKey.ts';
import { Button } from '../ui/Button.tsx';
import { Field } from '../ui/Field.tsx';
import { answer } from './approvals.ts';

/** Long enough that a key or click meant for something else has passed. */
const INERT_MS = 600;
const LONGEST_CODE = 200;

export function Answers({ approval: { id, request } }: { approval: Approval }) {
  const [ready, setReady] = useState(false);
  const [code, setCode] = useState('');
  const buttons = useRef<HTMLDivElement>(null);
  const wantsCode = request.kind === 'code';
  const canAllow = ready && (!wantsCode || code.trim() !== '');
  const enter = useEnterKey(() => canAllow && send('allow-once'));

  useEffect(() => {
    const timer = setTimeout(setReady, INERT_MS, true);
    // A button that kept its focus would catch the first key pressed when the window comes back.
    const dropFocus = () => buttons.current?.querySelector<HTMLElement>(':focus')?.blur();
    addEventListener('blur', dropFocus);
    return () => {
      clearTimeout(timer);
      removeEventListener('blur', dropFocus);
    };
  }, []);

  async function send(decision: Decision) {
    setReady(false);
    setCode('');
    if (!(await answer(id, decision, wantsCode && decision === 'allow-once' ? code : undefined))) setReady(true);
  }

  const choose = (decision: Decision, enabled = ready) => ({ disabled: !enabled, onClick: () => send(decision) });

  return (
    <>
      {wantsCode && (
        <Field
          label="One-time code"
          hint="It goes to this command only, and is not stored."
          autoComplete="one-time-code"
          maxLength={LONGEST_CODE}
          value={code}
          onText={setCode}
          {...enter}
        />
      )}
      <div ref={buttons} className="buttons">
        <Button {...choose('deny')}>Deny</Button>
        {request.always && <Button {...choose('allow-always')}>Always</Button>}
        {request.task && <Button {...choose('allow-task')}>Allow for this task</Button>}
        <Button tone="primary" {...choose('allow-once', canAllow)}>
          Allow once
        </Button>
      </div>
    </>
  );
}
