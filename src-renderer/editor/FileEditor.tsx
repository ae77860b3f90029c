import { ChevronLeft, History as HistoryIcon } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { FileContent } from '../../src-main/protocol/shapes.ts';
import { Markdown } from '../markdown/Markdown.tsx';
import { Button } from '../ui/Button.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Pending } from '../ui/Loaded.tsx';
import { Confirm } from '../ui/Modal.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Segments } from '../ui/Segments.tsx';
import { CodeEditor } from './CodeEditor.tsx';
import { type Document, discard, edit, isDirty, load, save, useDocuments } from './documents.ts';
import { History } from './History.tsx';

const FRONT_MATTER = /^---\r?\n([\s\S]*?)\r?\n---(?=\r?\n|$)/;

interface Props {
  path: string;
  name: string;
  notice?: ReactNode;
  onBack(): void;
}

export function FileEditor({ path, name, notice, onBack }: Props) {
  const document = useDocuments(({ open }) => open[path]);
  const error = useDocuments(({ errors }) => errors[path]);
  const [mode, setMode] = useState('edit');
  const [showsHistory, setShowsHistory] = useState(false);
  const previewing = mode === 'preview' && !document?.conflict;

  useEffect(() => {
    void load(path);
    const saveOnShortcut = (event: KeyboardEvent) => {
      if (!(event.ctrlKey || event.metaKey) || event.altKey || event.key.toLowerCase() !== 's') return;
      event.preventDefault();
      void save(path);
    };
    addEventListener('keydown', saveOnShortcut);
    return () => removeEventListener('keydown', saveOnShortcut);
  }, [path]);

  function restore(text: string) {
    edit(path, text);
    setShowsHistory(false);
  }

  return (
    <section className="file-editor" aria-label={`Editor for ${name}`}>
      <header>
        <IconButton className="back" icon={ChevronLeft} label="Back to the list" onClick={onBack} />
        <h2 className="truncate" title={path}>
          {name}
        </h2>
        <small role="status">{document && stateOf(document)}</small>
        {document && !document.conflict && (
          <>
            {!document.base.readOnly && (
              <IconButton icon={HistoryIcon} label="History" onClick={() => setShowsHistory(true)} />
            )}
            <Segments
              label="View"
              options={{ edit: document.base.readOnly ? 'Source' : 'Edit', preview: 'Preview' }}
              value={mode}
              onChoose={setMode}
            />
            {!document.base.readOnly && <SaveButtons path={path} dirty={isDirty(document)} />}
          </>
        )}
      </header>
      <div className="editor-notices">
        {notice}
        {document && error && <Notice tone="error">{error}</Notice>}
        {document?.conflict && <Conflict path={path} disk={document.conflict} />}
      </div>
      {!document && <Pending error={error} reload={() => load(path)} />}
      {document && (
        <div className="editor-body" hidden={previewing}>
          <CodeEditor
            label={name}
            text={document.text}
            readOnly={document.base.readOnly}
            compareWith={document.conflict?.content}
            onText={(text) => edit(path, text)}
          />
        </div>
      )}
      {document && previewing && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
        <section className="editor-body preview" aria-label="Preview" tabIndex={0}>
          <Markdown text={document.text.replace(FRONT_MATTER, '````yaml\n$1\n````')} />
        </section>
      )}
      {document && showsHistory && (
        <History
          path={path}
          name={name}
          text={document.text}
          onRestore={restore}
          onClose={() => setShowsHistory(false)}
        />
      )}
    </section>
  );
}

function stateOf(document: Document): string {
  if (document.base.readOnly) return 'Read-only';
  if (isDirty(document)) return 'Unsaved';
  return document.base.version === null ? 'Not created yet' : 'Saved';
}

function SaveButtons({ path, dirty }: { path: string; dirty: boolean }) {
  const [confirming, setConfirming] = useState(false);
  return (
    <>
      <Button disabled={!dirty} onClick={() => setConfirming(true)}>
        Revert
      </Button>
      <Button tone={dirty ? 'primary' : 'plain'} disabled={!dirty} onClick={() => save(path)}>
        Save
      </Button>
      {confirming && (
        <Confirm
          title="Discard your changes?"
          description="The file goes back to how it was last saved."
          verb="Discard"
          onConfirm={() => discard(path)}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}

function Conflict({ path, disk }: { path: string; disk: FileContent }) {
  const choices = (
    <>
      <Button onClick={() => discard(path)}>Use theirs</Button>
      <Button onClick={() => save(path, disk)}>Keep mine</Button>
    </>
  );
  return (
    <Notice tone="warning" actions={choices}>
      <strong>This file was {disk.version === null ? 'deleted' : 'changed'} while you were editing.</strong> Lines
      marked − are theirs, on disk. Lines marked + are yours, and you can still edit them.
    </Notice>
  );
}
