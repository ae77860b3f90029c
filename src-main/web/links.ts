import { unescape as percentDecode } from 'node:querystring';
import { Refusal } from '../protocol/frames.ts';

const MAX_URL_LENGTH = 8192;
const MAX_LINKS = 1000;
/** Shorter values, such as a page number, turn up in other addresses by chance. */
const MIN_TERM_LENGTH = 6;
const URL_IN_TEXT = /https?:\/\/(?:\[[\da-f:.]{2,45}\])?(?:\\[()]|[^\s<>"`[\]\\]){0,8192}/gi;

/** An address that may be fetched. */
export function webAddress(text: string, base?: URL): URL {
  if (text.length > MAX_URL_LENGTH) throw new Refusal(`An address has at most ${MAX_URL_LENGTH} characters.`);
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Refusal('An address must start with http:// or https://.');
  if (url.username || url.password) throw new Refusal('An address cannot hold a user name or password.');
  return url;
}

/** The addresses that start between `from` and `to`, each whole. */
export function linksIn(text: string, from: number, to: number): string[] {
  const links = new Set<string>();
  for (const { 0: match, index } of text.matchAll(URL_IN_TEXT)) {
    if (index >= to || links.size >= MAX_LINKS) break;
    const link = index >= from ? withoutSurroundings(match) : '';
    if (URL.canParse(link)) links.add(link);
  }
  return [...links];
}

/** An address ends at a bracket that it did not open, and in prose before the sentence's punctuation. */
function withoutSurroundings(match: string): string {
  const link = match.replaceAll('\\', '');
  let depth = 0;
  for (const { 0: bracket, index } of link.matchAll(/[()]/g)) {
    depth += bracket === '(' ? 1 : -1;
    if (depth < 0) return link.slice(0, index);
  }
  return link.replace(/[.,;:!?'*]{1,4}$/, '');
}

const plain = (text: string) => percentDecode(percentDecode(text)).replaceAll('+', ' ').toLowerCase();

/** Whether the text holds this address, however it is encoded there. */
export function spellsOut(text: string, { host, pathname, search }: URL): boolean {
  return plain(text).includes(plain(host + pathname + search).replace(/\/$/, ''));
}

// A link that a server built from the request is the model's own writing, and could carry off what it has read.
const carries = (link: URL, term: string) => term.length >= MIN_TERM_LENGTH && plain(link.search).includes(plain(term));

export const echoesQuery = (link: URL, query: string) => spellsOut(query, link) || carries(link, query);

export function echoesRequest(link: URL, request: URL): boolean {
  const asked = request.pathname + request.search;
  if (link.host === request.host) return link.pathname + link.search === asked;
  return spellsOut(asked, link) || [asked, ...request.searchParams.values()].some((term) => carries(link, term));
}
