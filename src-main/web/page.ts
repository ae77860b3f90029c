import { Defuddle } from 'defuddle/node';
import { type HtmlNode, oneLine, parseHtml, wordsOf } from './html.ts';

/** An "article" this short, on a page with far more to say, is a wrong guess: the page is a list or an index. */
const MIN_ARTICLE_CHARS = 200;
/** Finding the main content of a longer page would outlast the time limit. */
const MAX_ARTICLE_CHARS = 700_000;

/** First all the page's words, which is quick; then its main content alone, if that can be found. */
export async function* renderPage(html: string, url: string, markdown: boolean): AsyncGenerator<string> {
  const document = parseHtml(html);
  makeAbsolute(document, url);
  const titled = (title: string, text: string) =>
    title && text ? `${markdown ? '# ' : ''}${title.slice(0, 300)}\n\n${text}` : text;
  const title = oneLine(document.querySelector('title')?.textContent);
  const everything = wordsOf(document, { links: markdown });
  yield titled(title, everything);
  if (everything.length > MAX_ARTICLE_CHARS) return;

  // Without `useAsync: false` it would ask other servers about some pages.
  const article = await Defuddle(document as unknown as Document, url, { markdown, useAsync: false });
  const text = markdown ? article.content.trim() : wordsOf(parseHtml(article.content), { links: false });
  if (text.length >= Math.min(MIN_ARTICLE_CHARS, everything.length / 4))
    yield titled(oneLine(article.title) || title, text);
}

function makeAbsolute(document: HtmlNode, url: string): void {
  const resolve = (address: string, base: string) => (URL.canParse(address, base) ? new URL(address, base).href : '');
  const base = resolve(document.querySelector('base[href]')?.getAttribute('href') ?? '', url) || url;
  for (const element of document.querySelectorAll('a[href], img[src]')) {
    const attribute = element.localName === 'a' ? 'href' : 'src';
    const address = element.getAttribute(attribute) ?? '';
    if (address.startsWith('data:') && !element.getAttribute('data-src')) element.remove();
    // Footnotes are recognised by their links within the page.
    else if (!address.startsWith('#')) element.setAttribute(attribute, resolve(address, base));
  }
}
