import type { ReactNode } from 'react';
import { countOf } from '../lib/format.ts';
import { Button } from '../ui/Button.tsx';
import { Modal } from '../ui/Modal.tsx';
import { PathName } from '../ui/PathName.tsx';

const MOST_LISTED = 8;

/** Asks before an undo replaces later edits. `children` are the ways to go on. */
export function UndoConflict({ paths, onClose, children }: { paths: string[]; onClose(): void; children: ReactNode }) {
  const one = paths.length === 1;
  return (
    <Modal
      className="wide"
      title={`${countOf(paths.length, 'file')} ${one ? 'was' : 'were'} edited since`}
      description={`Leave ${one ? 'it as it is' : 'them as they are'} and undo the rest, or overwrite the later edits too.`}
      onClose={onClose}
    >
      <ul className="conflicts">
        {paths.slice(0, MOST_LISTED).map((path) => (
          <li key={path}>
            <PathName path={path} />
          </li>
        ))}
        {paths.length > MOST_LISTED && <li className="muted">and {paths.length - MOST_LISTED} more</li>}
      </ul>
      <div className="buttons">
        <Button onClick={onClose}>Cancel</Button>
        {children}
      </div>
    </Modal>
  );
}
