import { type ReactNode, useEffect, useMemo } from 'react';
import { create } from 'zustand';
import { CopyButton } from '../ui/CopyButton.tsx';
import { Scrollable } from '../ui/Scrollable.tsx';

/** Colouring more than this would hold up a frame. */
const LONGEST_HIGHLIGHTED = 20_000;

const useHighlighter = create<{ highlight?: (code: string, language: string) => ReactNode }>(() => ({}));

function loadHighlighter() {
  import('./highlight.ts').then(
    ({ highlight }) => useHighlighter.setState({ highlight }),
    // Code is still readable without colour.
    () => {},
  );
}

export function CodeBlock({ code, language }: { code: string; language?: string | undefined }) {
  const highlight = useHighlighter((state) => state.highlight);

  useEffect(() => {
    if (language && !highlight) loadHighlighter();
  }, [language, highlight]);

  const content = useMemo(
    () => (language && highlight && code.length <= LONGEST_HIGHLIGHTED ? highlight(code, language) : code),
    [code, language, highlight],
  );

  return (
    <div className="code-block">
      <div className="code-bar">
        <small className="truncate">{language ?? 'text'}</small>
        <CopyButton text={code} label="Copy code" />
      </div>
      <Scrollable>
        <code>{content}</code>
      </Scrollable>
    </div>
  );
}
