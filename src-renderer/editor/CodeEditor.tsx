import { unifiedMergeView } from '@codemirror/merge';
import { Compartment, EditorState, Transaction } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { useEffect, useEffectEvent, useRef } from 'react';
import { markdownEditing } from './extensions.ts';

const mode = new Compartment();
const comparison = new Compartment();

interface Props {
  label: string;
  text: string;
  readOnly: boolean;
  /** Another version of the text, whose differences are shown in place. */
  compareWith: string | undefined;
  onText(text: string): void;
}

export function CodeEditor({ label, text, readOnly, compareWith, onText }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);

  const report = useEffectEvent(onText);
  const initialText = useEffectEvent(() => text);

  useEffect(() => {
    const editor = new EditorView({
      parent: host.current as HTMLElement,
      doc: initialText(),
      extensions: [
        markdownEditing,
        mode.of([]),
        comparison.of([]),
        EditorView.updateListener.of(({ transactions, state }) => {
          const typed = transactions.some((change) => change.docChanged && !change.annotation(Transaction.remote));
          if (typed) report(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useEffect(() => {
    const state = view.current?.state;
    if (!state || state.doc.eq(state.toText(text))) return;
    const insert = state.toText(text);
    view.current?.dispatch({
      changes: { from: 0, to: state.doc.length, insert },
      selection: { anchor: Math.min(state.selection.main.head, insert.length) },
      annotations: Transaction.remote.of(true),
    });
  }, [text]);

  useEffect(() => {
    const attributes = EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' });
    view.current?.dispatch({ effects: mode.reconfigure([EditorState.readOnly.of(readOnly), attributes]) });
  }, [label, readOnly]);

  useEffect(() => {
    if (compareWith === undefined) return;
    const merge = unifiedMergeView({
      original: compareWith,
      mergeControls: false,
      syntaxHighlightDeletions: false,
      gutter: false,
      collapseUnchanged: { margin: 3, minSize: 8 },
    });
    view.current?.dispatch({ effects: comparison.reconfigure(merge) });
    return () => view.current?.dispatch({ effects: comparison.reconfigure([]) });
  }, [compareWith]);

  return <div ref={host} className="code-editor" />;
}
