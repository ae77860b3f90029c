import './approvals.css';
import { useEffect, useRef, useState } from 'react';
import type { Approval, Decision } from '../../src-main/protocol/shapes.ts';
import { Button } from '../ui/Button.tsx';
import { answer } from './approvals.ts';
import { ExactText, hasHidden, reveal } from './ExactText.tsx';

/** Long enough that a key or click meant for something else has passed. */
const INERT_MS = 600;

interface Props {
  approval: Approval;
  /** How many are waiting, this one included. */
  total?: number;
  /** Where the request came from, when that is not plain from where the card stands. */
  origin?: string | undefined;
}

/** Keyed, so that each request starts inert and without focus. */
export function ApprovalCard(props: Props) {
  return <Question key={props.approval.id} {...props} />;
}

function Question({ approval: { id, request }, total = 1, origin }: Props) {
  const { title, command, cwd, detail, always } = request;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset's legend cannot share a line with the count
    <div className="approval" role="group" aria-label={title}>
      <div className="approval-title" role="alert">
        <h2>{reveal(title)}</h2>
        {origin && <small className="truncate">{origin}</small>}
        {total > 1 && <small className="approval-count">1 of {total}</small>}
      </div>
      <ExactText text={command} />
      {detail && <ExactText text={detail} />}
      {[command, cwd, detail].some((text) => text && hasHidden(text)) && (
        <small className="caution">This holds characters that are normally invisible. They are shown as codes.</small>
      )}
      {(cwd || always) && (
        <dl>
          {cwd && (
            <>
              <dt>Folder</dt>
              <dd>
                <ExactText text={cwd} look="path" />
              </dd>
            </>
          )}
          {always && (
            <>
              <dt>Always covers</dt>
              <dd>
                <ExactText text={always} look="prose" />
              </dd>
            </>
          )}
        </dl>
      )}
      <Answers id={id} offersAlways={Boolean(always)} />
    </div>
  );
}

function Answers({ id, offersAlways }: { id: string; offersAlways: boolean }) {
  const [ready, setReady] = useState(false);
  const buttons = useRef<HTMLDivElement>(null);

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

  const choose = (decision: Decision) => ({
    disabled: !ready,
    async onClick() {
      setReady(false);
      if (!(await answer(id, decision))) setReady(true);
    },
  });

  return (
    <div ref={buttons} className="buttons">
      <Button {...choose('deny')}>Deny</Button>
      {offersAlways && <Button {...choose('allow-always')}>Always</Button>}
      <Button tone="primary" {...choose('allow-once')}>
        Allow once
      </Button>
    </div>
  );
}
