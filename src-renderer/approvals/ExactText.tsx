import './exact.css';
import type { ReactNode } from 'react';
import { useOverflow } from '../lib/useOverflow.ts';
import { Scrollable } from '../ui/Scrollable.tsx';

/** Whatever draws nothing, passes for a space or reorders its neighbours. Space, tab and newline are themselves. */
const HIDDEN = /((?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

const codePoint = (character: string) =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;

export const hasHidden = (text: string) => HIDDEN.test(text);

export function reveal(text: string): ReactNode[] {
  return text.split(HIDDEN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <mark key={index} className="hidden-character">
        {codePoint(part)}
      </mark>
    ),
  );
}

/** Text that the owner is asked to approve: all of it, in the order that it is stored. */
export function ExactText({ text, look = 'box' }: { text: string; look?: 'box' | 'path' | 'prose' }) {
  const [box, overflows] = useOverflow();
  const lines = text.split('\n').length;
  return (
    <div>
      <Scrollable ref={box} className={`exact exact-${look}`} tabIndex={overflows ? 0 : undefined}>
        {reveal(text)}
      </Scrollable>
      {overflows && (
        <small className="caution">
          Scroll to read all {lines > 1 ? `${lines} lines` : `${text.length.toLocaleString()} characters`}.
        </small>
      )}
    </div>
  );
}
