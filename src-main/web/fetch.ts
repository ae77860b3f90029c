import { messageOf } from '../protocol/frames.ts';
import { head } from '../tools/clip.ts';
import { says, type ToolContext, type ToolOutput } from '../tools/tool.ts';
import type { WebClient } from './client.ts';
import { ServerFailure } from './failure.ts';
import { echoesRequest, linksIn } from './links.ts';
import { readDocument } from './reader.ts';
import type { Draft } from './reader-thread.ts';

const MAX_BYTES = 20 * 2 ** 20;
const DOWNLOAD_MS = 30_000;
const READ_MS = 15_000;
const KEPT_PAGES = 8;
const KEPT_MS = 15 * 60_000;
const DEFAULT_CHARS = 20_000;
const ERROR_BYTES = 1000;
/** Left free for the line that says how to go on. */
const FOOTER_BYTES = 200;
const ACCEPT = 'text/markdown, text/html;q=0.9, */*;q=0.8';

export interface FetchInput {
  url: URL;
  extractMode?: 'markdown' | 'text' | undefined;
  maxChars?: number | undefined;
  offset?: number | undefined;
}

interface Page extends Draft {
  url: URL;
  status: number;
  contentType: string;
  at: number;
}

export function createFetcher(client: WebClient) {
  /** Pages that have more parts to come. Each belongs to the chat that was permitted to fetch it. */
  const kept = new Map<string, Page>();

  async function load(url: URL, markdown: boolean, { signal, permit }: ToolContext): Promise<Page> {
    const request = { url, headers: { accept: ACCEPT }, maxBytes: MAX_BYTES, timeoutMs: DOWNLOAD_MS, signal };
    const { bytes, status, contentType, url: reached } = await client.follow(request, permit);
    const failure = (message: string) =>
      new ServerFailure(reached.hostname, `${reached.host} answered ${message}`.trim());
    const draft = await readDocument({ bytes, contentType, url: reached.href, markdown }, READ_MS, signal).catch(
      (error: unknown) => {
        signal.throwIfAborted();
        throw failure(`with status ${status}. ${messageOf(error)}`);
      },
    );
    if (status >= 300) throw failure(`with status ${status}.\n${head(draft.text, ERROR_BYTES)}`);
    return { ...draft, url: reached, status, contentType, at: Date.now() };
  }

  return async (input: FetchInput, context: ToolContext): Promise<ToolOutput> => {
    const { url, extractMode = 'markdown', maxChars = DEFAULT_CHARS, offset = 0 } = input;
    const key = JSON.stringify([context.sessionKey, extractMode, url.href]);
    for (const [other, { at }] of kept) if (Date.now() - at > KEPT_MS) kept.delete(other);
    const page = (offset > 0 && kept.get(key)) || (await load(url, extractMode === 'markdown', context));
    const { text, status, contentType } = page;
    if (offset > 0 && offset >= text.length) throw new Error(`There are only ${text.length} characters.`);

    const header = page.url.href === url.href ? '' : `[Redirected to ${head(page.url.href, 500)}]\n`;
    const part = partOf(text, offset, maxChars, context.maxBytes - FOOTER_BYTES - header.length);
    const end = offset + part.length;
    const hasMore = end < text.length;
    kept.delete(key);
    if (hasMore || offset > 0) kept.set(key, page);
    for (const oldest of [...kept.keys()].slice(0, -KEPT_PAGES)) kept.delete(oldest);

    const ending = page.cut ? '\n[The rest is too long to read here. Download it with a command.]' : '';
    const footer = hasMore ? `\n[Characters ${offset}-${end} of ${text.length}. Continue with offset=${end}.]` : ending;
    const details = { url: page.url.href, status, contentType, length: text.length, nextOffset: hasMore ? end : null };
    return {
      ...says(header + (part || 'The page has no text. It may need JavaScript.') + footer, details),
      outside: page.url.hostname,
      links: linksIn(text, offset, end).filter((link) => !echoesRequest(new URL(link), url)),
    };
  };
}

/** As much as fits, up to the end of a line or word where there is one near. */
function partOf(text: string, offset: number, maxChars: number, maxBytes: number): string {
  const wanted = text.slice(offset, offset + maxChars).replace(/(?<=.)[\uD800-\uDBFF]$/s, '');
  const part = head(wanted, Math.max(maxBytes, 100));
  if (offset + part.length === text.length) return part;
  const end = ['\n', ' '].map((gap) => part.lastIndexOf(gap) + 1).find((at) => at > part.length * 0.8);
  return part.slice(0, end);
}
