import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { markdown, markdownLanguage } from '@codemirror/lang-markdown';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView, highlightSpecialChars, keymap, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const colours = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: '650' },
  { tag: tags.emphasis, fontStyle: 'italic' },
  { tag: tags.strikethrough, textDecoration: 'line-through' },
  { tag: [tags.link, tags.url], color: 'var(--accent-text)' },
  { tag: tags.monospace, color: 'var(--accent-text)', fontFamily: 'var(--mono)', fontSize: '12.5px' },
  { tag: [tags.processingInstruction, tags.contentSeparator, tags.comment, tags.quote], color: 'var(--muted)' },
]);

const theme = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { font: '14px/1.7 var(--font)' },
  '.cm-content': { padding: '16px 0 48px', caretColor: 'var(--text)' },
  '.cm-line': { padding: '0 24px' },
  '.cm-placeholder': { color: 'var(--muted)' },
});

export const markdownEditing = [
  history(),
  keymap.of([...defaultKeymap, ...historyKeymap]),
  markdown({ base: markdownLanguage, completeHTMLTags: false }),
  syntaxHighlighting(colours),
  highlightSpecialChars(),
  placeholder('Nothing here yet.'),
  EditorView.lineWrapping,
  theme,
];
