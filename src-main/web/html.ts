import { parseHTML } from 'linkedom';

/** As much of the DOM as is used here: the main process is compiled without the browser's types. */
export interface HtmlNode {
  nodeType: number;
  localName?: string;
  textContent: string | null;
  childNodes: HtmlNode[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  querySelector(selector: string): HtmlNode | null;
  querySelectorAll(selector: string): HtmlNode[];
  remove(): void;
}

const ELEMENT_NODE = 1;
const TEXT_NODE = 3;
const UNSEEN = /^(title|script|style|template|svg|iframe|select)$/;
const BLOCK =
  /^(p|div|br|hr|h[1-6]|ul|ol|li|dl|dt|dd|table|tr|pre|blockquote|section|article|main|header|footer|nav|aside|form|figure|figcaption|details|summary)$/;

/** linkedom does not add the elements that HTML lets a page leave out. */
export function parseHtml(html: string): HtmlNode {
  const whole = /<html[\s>]/i.test(html) && /<body[\s>]/i.test(html);
  const inner = () => html.replace(/<(!doctype|\/?(html|head|body))(\s[^<>]*)?>/gi, '');
  const page: unknown = parseHTML(whole ? html : `<html><head></head><body>${inner()}</body></html>`);
  return (page as { document: HtmlNode }).document;
}

export const oneLine = (text: string | null | undefined) => (text ?? '').replace(/\s+/g, ' ').trim();

/** All the words under a node, a line for each block. It keeps its own stack, because pages can nest without end. */
export function wordsOf(root: HtmlNode, { links }: { links: boolean }): string {
  const parts: string[] = [];
  const waiting: (HtmlNode | string)[] = [root];
  const breakLine = () => parts.at(-1)?.endsWith('\n') === false && parts.push('\n');
  for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
    if (node === '\n') breakLine();
    else if (typeof node === 'string') parts.push(node);
    else if (node.nodeType === TEXT_NODE) {
      const words = (node.textContent ?? '').replace(/\s+/g, ' ');
      const text = /[ \n]$/.test(parts.at(-1) ?? ' ') ? words.trimStart() : words;
      if (text) parts.push(text);
    } else {
      const name = (node.nodeType === ELEMENT_NODE && node.localName) || '';
      if (UNSEEN.test(name) || (name && node.getAttribute('hidden') !== null)) continue;
      const href = links && name === 'a' && node.getAttribute('href');
      const [open, close] = href && /^https?:/.test(href) ? ['[', `](${href})`] : edgesOf(name);
      if (close) waiting.push(close);
      if (name === 'pre') waiting.push(node.textContent ?? '');
      else for (const child of node.childNodes.toReversed()) waiting.push(child);
      if (open) waiting.push(open);
    }
  }
  return parts.join('').trim();
}

const edgesOf = (name: string) => (BLOCK.test(name) ? ['\n', '\n'] : /^t[dh]$/.test(name) ? ['', '\t'] : []);
