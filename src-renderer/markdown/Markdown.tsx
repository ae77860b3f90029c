import './markdown.css';
import { memo, useState } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx';
import { ExternalLink } from '../ui/ExternalLink.tsx';
import { CodeBlock } from './CodeBlock.tsx';
import { splitBlocks } from './split-blocks.ts';

const DEFINITION = /^ {0,3}\[[^\]\n]+\]:/m;
const plugins = [remarkGfm];

const components: Components = {
  a: ({ href, children }) => <ExternalLink href={href}>{children}</ExternalLink>,
  // Loading an image would tell its host that the text was read, and carry whatever is in its address.
  img: ({ src, alt }) => <ExternalLink href={src}>{alt ? `Image: ${alt}` : 'Image'}</ExternalLink>,
  input: ({ checked }) => <input type="checkbox" disabled checked={checked} aria-label={checked ? 'Done' : 'To do'} />,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table scrolls, also by keyboard
    <div className="table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  pre({ node }) {
    const code = node?.children[0];
    if (code?.type !== 'element') return null;
    const text = code.children[0]?.type === 'text' ? code.children[0].value : '';
    const language = /language-([^\s,]+)/.exec(String(code.properties.className))?.[1];
    return <CodeBlock code={text.replace(/\n$/, '')} language={language} />;
  },
};

const Blocks = memo(function Blocks({ text }: { text: string }) {
  return (
    // Nesting that is deep enough overflows the parser's stack.
    <ErrorBoundary fallback={<p>{text}</p>}>
      <ReactMarkdown remarkPlugins={plugins} components={components}>
        {text}
      </ReactMarkdown>
    </ErrorBoundary>
  );
});

/** While `streaming`, only the last block is parsed again as the text grows. Raw HTML is shown as text. */
export const Markdown = memo(function Markdown({ text, streaming }: { text: string; streaming?: boolean }) {
  // Parsing it all again at the end would drop frames, and only links and footnotes by reference need that.
  const [streamed] = useState(streaming);
  const inBlocks = streaming || (streamed && !DEFINITION.test(text));
  return (
    <div className="markdown">
      {(inBlocks ? splitBlocks(text) : [text]).map((part, index) => (
        <Blocks key={index} text={part} />
      ))}
    </div>
  );
});
