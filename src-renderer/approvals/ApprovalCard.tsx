import './approvals.css';
import type { Approval } from '../../src-main/protocol/shapes.ts';
import { Answers } from './Answers.tsx';
import { ExactText, hasHidden, reveal } from './ExactText.tsx';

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

function Question({ approval, total = 1, origin }: Props) {
  const { title, command, cwd, detail, touches = [], forChat, task, always } = approval.request;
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
      {[command, cwd, detail, ...touches].some((text) => text && hasHidden(text)) && (
        <small className="caution">This holds characters that are normally invisible. They are shown as codes.</small>
      )}
      {touches.length > 0 && <Touches lines={touches} />}
      {(cwd || forChat || task || always) && (
        <dl>
          <Fact term="Runs in" text={cwd} look="path" />
          <Fact term="Always covers" text={always} />
          <Fact term="For this task" text={task} />
          <Fact term="Allow once" text={forChat ? 'Lasts for the rest of this chat' : undefined} />
        </dl>
      )}
      <Answers approval={approval} />
    </div>
  );
}

function Touches({ lines }: { lines: string[] }) {
  return (
    <ul className="touches" aria-label="What it would touch">
      {lines.map((line, index) => (
        <li key={index}>{reveal(line)}</li>
      ))}
    </ul>
  );
}

function Fact({ term, text, look = 'prose' }: { term: string; text: string | undefined; look?: 'path' | 'prose' }) {
  if (!text) return null;
  return (
    <>
      <dt>{term}</dt>
      <dd>
        <ExactText text={text} look={look} />
      </dd>
    </>
  );
}
