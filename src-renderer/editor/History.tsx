import { useState } from 'react';
import type { FileVersion } from '../../src-main/protocol/safety.ts';
import { DiffView } from '../changes/DiffView.tsx';
import { useAnswer } from '../gateway/mirror.ts';
import { formatMoment } from '../lib/format.ts';
import { Button } from '../ui/Button.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Modal } from '../ui/Modal.tsx';

const AUTHORS = { assistant: 'By Limpet', owner: 'By you' };

interface Props {
  path: string;
  name: string;
  /** What the editor holds now. */
  text: string;
  onRestore(text: string): void;
  onClose(): void;
}

export function History({ name, ...props }: Props) {
  const history = useAnswer('files.history', { path: props.path });
  const isEmpty = history.data?.versions.length === 0;
  return (
    <Modal
      className={isEmpty ? '' : 'history'}
      title={`History of ${name}`}
      description={
        isEmpty
          ? 'There is none yet. A version is kept each time that you or Limpet change this file.'
          : 'Choose a version to see what restoring it would change. It is not saved until you save.'
      }
      onClose={props.onClose}
    >
      <Loaded from={history}>
        {({ versions }) =>
          isEmpty ? (
            <div className="buttons">
              <Button onClick={props.onClose}>Close</Button>
            </div>
          ) : (
            <Versions versions={versions} {...props} />
          )
        }
      </Loaded>
    </Modal>
  );
}

function Versions({ versions, path, text, onRestore, onClose }: Omit<Props, 'name'> & { versions: FileVersion[] }) {
  // The newest is usually the file as it stands, with nothing to show.
  const [id, choose] = useState((versions[1] ?? versions[0])?.id ?? '');
  const version = useAnswer('files.version', { path, id });
  const content = version.stale ? undefined : version.data?.content;

  return (
    <>
      <div className="history-body">
        <nav aria-label="Versions">
          {versions.map((listed) => (
            <button
              key={listed.id}
              type="button"
              className="nav-item"
              aria-current={listed.id === id || undefined}
              onClick={() => choose(listed.id)}
            >
              <span className="nav-text">
                {formatMoment(listed.at)} <small>{AUTHORS[listed.by]}</small>
              </span>
            </button>
          ))}
        </nav>
        <Loaded from={{ ...version, data: content }}>
          {(old) =>
            old === text ? (
              <p className="pending muted">This is what the editor holds now.</p>
            ) : (
              <DiffView before={text} after={old} />
            )
          }
        </Loaded>
      </div>
      <div className="buttons">
        <Button onClick={onClose}>Close</Button>
        <Button
          tone="primary"
          disabled={content === undefined || content === text}
          onClick={() => content !== undefined && onRestore(content)}
        >
          Restore
        </Button>
      </div>
    </>
  );
}
