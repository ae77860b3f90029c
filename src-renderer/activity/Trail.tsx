import { useState } from 'react';
import type { AuditEntry } from '../../src-main/protocol/safety.ts';
import { ExactText, reveal } from '../approvals/ExactText.tsx';
import { describeTool } from '../chat/describe-tool.ts';
import { FoldButton } from '../chat/FoldButton.tsx';
import { useAnswer } from '../gateway/mirror.ts';
import { formatMoment, formatRecent } from '../lib/format.ts';
import { useShortPath } from '../lib/useShortPath.ts';
import { Button } from '../ui/Button.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Row } from '../ui/Row.tsx';
import { Section } from '../ui/Section.tsx';
import { Segments } from '../ui/Segments.tsx';

const PAGE = 20;
const FILTERS = { all: 'All', refused: 'Refused' };
const DECISIONS = { allowed: 'Allowed', approved: 'You approved', proposed: 'Proposed', refused: 'Refused' };

export function Trail() {
  const [filter, setFilter] = useState('all');
  /** The last entry of each page before this one. */
  const [passed, setPassed] = useState<number[]>([]);
  const onlyRefused = filter === 'refused';
  // One more than a page tells whether there is another.
  const trail = useAnswer('audit.list', { limit: PAGE + 1, before: passed.at(-1), onlyRefused }, ['activity.changed']);
  const entries = trail.data?.entries ?? [];
  const nextFrom = entries.length > PAGE ? entries[PAGE - 1]?.id : undefined;

  function choose(chosen: string) {
    setFilter(chosen);
    setPassed([]);
  }

  return (
    <Section
      title="What Limpet did"
      action={<Segments label="Show" options={FILTERS} value={filter} onChoose={choose} />}
    >
      <Loaded from={trail}>
        {() =>
          entries.length === 0 ? (
            <Row
              title={onlyRefused ? 'Nothing was refused' : 'Nothing yet'}
              note="Each use of a tool is listed here, with what was decided and why."
            />
          ) : (
            <ul className="trail">
              {entries.slice(0, PAGE).map((entry) => (
                <Step key={entry.id} entry={entry} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {(passed.length > 0 || nextFrom !== undefined) && (
        <div className="buttons">
          <Button disabled={passed.length === 0} onClick={() => setPassed(passed.slice(0, -1))}>
            Newer
          </Button>
          <Button
            disabled={nextFrom === undefined}
            onClick={() => nextFrom !== undefined && setPassed([...new Set([...passed, nextFrom])])}
          >
            Older
          </Button>
        </div>
      )}
    </Section>
  );
}

function Step({ entry: { at, chatTitle, tool, subject, decision, reason } }: { entry: AuditEntry }) {
  const [open, setOpen] = useState(false);
  const short = useShortPath(subject);
  const { icon: Icon, label } = describeTool(tool, {});
  return (
    <li>
      <FoldButton open={open} onToggle={() => setOpen(!open)}>
        <Icon />
        <span className="step-label">{label}</span>
        <code className="truncate">{reveal(short)}</code>
        <small className={decision === 'refused' ? 'caution' : ''}>{DECISIONS[decision]}</small>
        <small className="trail-time">{formatRecent(at)}</small>
      </FoldButton>
      {open && (
        <div className="trail-detail">
          {subject && <ExactText text={subject} />}
          <p>{reveal(reason)}</p>
          <small>
            {formatMoment(at)}
            {chatTitle && ` · In “${chatTitle}”`}
          </small>
        </div>
      )}
    </li>
  );
}
