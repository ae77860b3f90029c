import { FileMinus, FilePen, FilePlus, Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { TurnChanges } from '../../src-main/protocol/safety.ts';
import { reveal } from '../approvals/ExactText.tsx';
import { FoldButton } from '../chat/FoldButton.tsx';
import { useFold } from '../chat/kept.ts';
import { gateway } from '../gateway/connection.ts';
import { mirrorEach, useAnswer } from '../gateway/mirror.ts';
import { capitalise, countOf } from '../lib/format.ts';
import { useAction } from '../lib/useAction.ts';
import { Button } from '../ui/Button.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { PathName } from '../ui/PathName.tsx';
import { DiffView } from './DiffView.tsx';
import { UndoConflict } from './UndoConflict.tsx';

const FIRST_FILES = 5;
const ICONS = { added: FilePlus, changed: FilePen, deleted: FileMinus };
const ENDINGS = { undone: 'Undone', expired: 'Too old to undo', done: 'No undo' };

const useChanges = mirrorEach((turnId) => gateway.request('changes.get', { turnId }), ['changes.changed']);

/** What a turn did to files, and the way to take it back. */
export function ChangesCard({ turnId }: { turnId: string }) {
  return (
    <article className="card changes" aria-label="Changes to files">
      <Loaded from={useChanges(turnId)}>{(changes) => <Changes turnId={turnId} changes={changes} />}</Loaded>
    </article>
  );
}

function Changes({ turnId, changes }: { turnId: string; changes: TurnChanges }) {
  const { files, count, uncovered, state } = changes;
  const [showsAll, toggleAll] = useFold(`changes:${turnId}`, false);
  const listed = showsAll ? files : files.slice(0, FIRST_FILES);
  const canUndo = state === 'done' && (count > files.length || files.some(({ undoable }) => undoable));

  return (
    <>
      <header>
        <strong>{count > 0 ? `Changed ${countOf(count, 'file')}` : 'Files may have changed'}</strong>
        <small aria-live="polite">{!canUndo && ENDINGS[state]}</small>
        {canUndo && <Undo turnId={turnId} />}
      </header>
      {listed.map((file) => (
        <ChangedFile key={file.path} turnId={turnId} file={file} expired={state === 'expired'} />
      ))}
      {files.length > FIRST_FILES && (
        <button type="button" className="show-all" aria-expanded={showsAll} onClick={toggleAll}>
          {showsAll ? 'Show fewer' : `Show ${files.length - FIRST_FILES} more`}
        </button>
      )}
      {showsAll && count > files.length && <small>And {countOf(count - files.length, 'file')} not listed here.</small>}
      {uncovered.map((folder) => (
        <small key={folder} className="caution">
          No undo for what commands changed in {reveal(folder)}: that folder is too large to keep.
        </small>
      ))}
    </>
  );
}

function Undo({ turnId }: { turnId: string }) {
  const [conflicts, setConflicts] = useState<string[]>([]);
  const { reload } = useChanges(turnId);
  const act = useAction();
  const undo = (later?: 'overwrite' | 'keep') =>
    act(async () => {
      // No event tells of changes that have expired meanwhile.
      const outcome = await gateway.request('changes.undo', { turnId, later }).finally(reload);
      setConflicts(later ? [] : outcome.conflicts);
    });

  return (
    <>
      <Button {...undo()}>
        <Undo2 /> Undo
      </Button>
      {conflicts.length > 0 && (
        <UndoConflict paths={conflicts} onClose={() => setConflicts([])}>
          <Button {...undo('keep')}>Keep later edits</Button>
          <Button tone="danger" {...undo('overwrite')}>
            Overwrite
          </Button>
        </UndoConflict>
      )}
    </>
  );
}

interface FileProps {
  turnId: string;
  file: TurnChanges['files'][number];
  expired: boolean;
}

function ChangedFile({ turnId, file: { path, kind, undoable }, expired }: FileProps) {
  const [open, toggle] = useFold(`changes:${turnId}:${path}`, false);
  const Icon = ICONS[kind];
  return (
    <div>
      <FoldButton open={open} onToggle={toggle}>
        <Icon />
        <PathName path={path} />
        <small>{capitalise(kind)}</small>
        {!undoable && !expired && <small className="caution">No undo</small>}
      </FoldButton>
      {open && expired && <p className="no-diff">Its content is no longer kept.</p>}
      {open && !expired && <FileDiff turnId={turnId} path={path} />}
    </div>
  );
}

function FileDiff({ turnId, path }: { turnId: string; path: string }) {
  return (
    <Loaded from={useAnswer('changes.diff', { turnId, path })}>
      {({ before, after, binary }) =>
        before === null && after === null ? (
          <p className="no-diff">{binary ? 'This is not text, or is too large to show.' : 'This is a folder.'}</p>
        ) : (
          <DiffView before={before} after={after} />
        )
      }
    </Loaded>
  );
}
