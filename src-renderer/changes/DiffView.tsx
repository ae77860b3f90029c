import './changes.css';
import { useMemo, useState } from 'react';
import { reveal } from '../approvals/ExactText.tsx';
import { countOf } from '../lib/format.ts';
import { useOverflow } from '../lib/useOverflow.ts';
import { Scrollable } from '../ui/Scrollable.tsx';
import { diffLines } from './diff-lines.ts';

const LINES_AT_ONCE = 1000;
const TAGS = { added: 'ins', removed: 'del', same: 'span', gap: 'span' } as const;

interface Props {
  before: string | null;
  after: string | null;
  /** For a change that is yet to be agreed to, none of which should go unseen. */
  warnOfMore?: boolean;
}

export function DiffView({ before, after, warnOfMore }: Props) {
  const lines = useMemo(() => diffLines(before ?? '', after ?? ''), [before, after]);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const [box, overflows] = useOverflow();

  return (
    <div className="diff">
      <Scrollable ref={box} tabIndex={overflows ? 0 : undefined}>
        <code>
          {lines.length === 0 && <span className="gap">{before || after ? 'No lines differ.' : 'It is empty.'}</span>}
          {lines.slice(0, shown).map(({ kind, text }, index) => {
            const Line = TAGS[kind];
            return (
              <Line key={index} className={kind}>
                {reveal(text)}
              </Line>
            );
          })}
          {lines.length > shown && (
            <button type="button" className="show-all" onClick={() => setShown(shown + LINES_AT_ONCE)}>
              Show more ({countOf(lines.length - shown, 'line')} left)
            </button>
          )}
        </code>
      </Scrollable>
      {warnOfMore && overflows && <small className="caution">Scroll to read all of it.</small>}
    </div>
  );
}
