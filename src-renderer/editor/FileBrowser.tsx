import './editor.css';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { Notice } from '../ui/Notice.tsx';
import { useIsUnsaved } from './documents.ts';
import { FileEditor } from './FileEditor.tsx';

export interface ListedFile {
  path: string;
  name: string;
  group: string;
  note?: string | undefined;
  /** Why it is not in use. */
  trouble?: string | undefined;
}

type Shelf = 'memory' | 'skills';

/** The file chosen on each page. With none, a wide window shows the first and a narrow one only the list. */
const useChosen = create<Partial<Record<Shelf, ListedFile>>>(() => ({}));

export const chooseFile = (shelf: Shelf, file: ListedFile | undefined) => useChosen.setState({ [shelf]: file });

export function FileBrowser({ shelf, files, empty }: { shelf: Shelf; files: ListedFile[]; empty: ReactNode }) {
  const chosen = useChosen((state) => state[shelf]);
  const listed = files.find(({ path }) => path === chosen?.path);
  // A file that was deleted stays open for as long as it holds unsaved text.
  const unsaved = useIsUnsaved(chosen?.path ?? '');
  const shown = listed ?? (unsaved ? chosen : files[0]);
  if (!shown) return empty;

  return (
    <div className="file-browser" data-chosen={shown.path === chosen?.path}>
      <nav className="file-list" aria-label="Files">
        {[...Map.groupBy(files, ({ group }) => group)].map(([group, members]) => (
          <div key={group}>
            <h2 className="list-heading">{group}</h2>
            {members.map((file) => (
              <FileLink key={file.path} file={file} current={file === shown} onOpen={() => chooseFile(shelf, file)} />
            ))}
          </div>
        ))}
      </nav>
      <FileEditor
        key={shown.path}
        path={shown.path}
        name={shown.name}
        notice={shown.trouble && <Notice tone="warning">{shown.trouble}</Notice>}
        onBack={() => chooseFile(shelf, undefined)}
      />
    </div>
  );
}

function FileLink({ file, current, onOpen }: { file: ListedFile; current: boolean; onOpen(): void }) {
  const unsaved = useIsUnsaved(file.path);
  const note = file.trouble ?? file.note;
  return (
    <button type="button" className="nav-item" aria-current={current || undefined} onClick={onOpen}>
      <span className="nav-text">
        <span className="truncate">{file.name}</span>
        {note && <small className="clamp">{note}</small>}
      </span>
      {file.trouble && <TriangleAlert className="caution" />}
      {unsaved && <span className="dot" role="img" aria-label="Unsaved" />}
    </button>
  );
}
