import { create } from 'zustand';
import { messageOf } from '../../src-main/protocol/frames.ts';
import { LIMITS } from '../../src-main/protocol/limits.ts';
import type { FileContent } from '../../src-main/protocol/shapes.ts';
import { gateway, whenOnline } from '../gateway/connection.ts';
import { formatMegabytes } from '../lib/format.ts';
import { recall, remember } from '../lib/storage.ts';

export interface Document {
  /** The file as it was when `text` parted from it. */
  base: FileContent;
  text: string;
  /** What is on disk now, when both it and `text` have changed. */
  conflict?: FileContent | undefined;
}

interface Documents {
  open: Record<string, Document>;
  errors: Record<string, string | undefined>;
}

export const useDocuments = create<Documents>(() => ({ open: {}, errors: {} }));

const storageKey = (path: string) => `unsaved:${path}`;
const documentAt = (path: string) => useDocuments.getState().open[path] ?? recall<Document>(storageKey(path));
const clean = (file: FileContent): Document => ({ base: file, text: file.content });

export const isDirty = (document?: Document) =>
  document !== undefined && (document.text !== document.base.content || document.conflict !== undefined);

export const useIsUnsaved = (path: string) => useDocuments(({ open }) => isDirty(open[path] ?? documentAt(path)));

/** Unsaved text is also stored, so that it outlives the window. */
function put(path: string, document: Document): void {
  remember(storageKey(path), isDirty(document) ? document : undefined);
  useDocuments.setState(({ open }) => ({ open: { ...open, [path]: document } }));
}

function reconcile(path: string, disk: FileContent): void {
  const document = documentAt(path);
  if (!document || !isDirty(document) || document.text === disk.content) put(path, clean(disk));
  else if (disk.content === document.base.content) put(path, { base: disk, text: document.text });
  else put(path, { ...document, conflict: disk });
}

let queue = Promise.resolve();

/** One at a time, or the report of our own save could overtake its answer and look like a conflict. */
function inTurn(path: string, task: () => Promise<void>): Promise<void> {
  queue = queue
    .then(task)
    .then(() => undefined, messageOf)
    .then((error) => useDocuments.setState(({ errors }) => ({ errors: { ...errors, [path]: error } })));
  return queue;
}

export const load = (path: string) =>
  inTurn(path, async () => reconcile(path, await gateway.request('files.read', { path })));

export function edit(path: string, text: string): void {
  const document = documentAt(path);
  if (document) put(path, { ...document, text });
}

/** `over` is the conflicting version that the owner has seen and chosen to replace. */
export const save = (path: string, over?: FileContent) =>
  inTurn(path, async () => {
    const document = documentAt(path);
    if (!document || !isDirty(document) || (document.conflict && !over)) return;
    if (new Blob([document.text]).size > LIMITS.editorBytes) {
      throw new Error(`Not saved: the editor takes files of up to ${formatMegabytes(LIMITS.editorBytes)}.`);
    }
    const { version } = over ?? document.base;
    const { saved, file } = await gateway.request('files.write', { path, content: document.text, version });
    if (saved) put(path, { base: file, text: documentAt(path)?.text ?? file.content });
    else reconcile(path, file);
  });

export function discard(path: string): void {
  const document = documentAt(path);
  if (document) put(path, clean(document.conflict ?? document.base));
}

addEventListener('beforeunload', (event) => {
  if (Object.values(useDocuments.getState().open).some(isDirty)) event.preventDefault();
});
whenOnline(() => Object.keys(useDocuments.getState().open).forEach(load));
gateway.on('files.changed', ({ path }) => {
  if (useDocuments.getState().open[path]) void load(path);
});
