import { plainUrl } from './chat-facts.ts';

const normal = (text: string) =>
  text
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/^[\s>*+"“-]*(\d{4}-\d\d-\d\d:? |\d\d?:\d\d:? )*|["“”]|[\s.!。"”]+$/g, '');
const LEAD_IN =
  /^(?:(?:and|also|please|oh),? )*(?:(?:remember|note|keep in mind|write down|don't forget)(?: that| this)?[:,]? )?/;

/** Whether a line is one of the owner's sentences. A part of one does not count: it could leave out the "never". */
export function quotesOwner(line: string, ownerWords: string[]): boolean {
  const quote = normal(line);
  if (!quote) return true;
  const sentences = ownerWords.flatMap((message) => [message, ...message.split(/\n|(?<=[.!?。])\s+/)]).map(normal);
  return sentences.some((sentence) => sentence === quote || normal(sentence.replace(LEAD_IN, '')) === quote);
}

export const linesOf = (text: string) =>
  text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter(Boolean);

export function addedLines(before: string, after: string): string[] {
  const known = new Set(linesOf(before));
  return linesOf(after).filter((line) => !known.has(line));
}

/** Whether the new text is the old one, untouched, and then only the owner's own words. */
export const onlyAppendsQuotes = (before: string, after: string, ownerWords: string[]) => {
  const [old, now] = [linesOf(before), linesOf(after)];
  return (
    old.every((line, index) => now[index] === line) &&
    now.slice(old.length).every((line) => quotesOwner(line, ownerWords))
  );
};

/** Whether the owner wrote this very address, with or without its scheme. */
export const ownerWrote = (url: string, ownerWords: string[]) =>
  ownerWords.some((message) =>
    message.split(/[\s<>"`]|\]\(/).some((word) => {
      if (word.length > 4000 || !word.includes('.')) return false;
      const forms = [word, word.replace(/^[('[]+|[.,;:!?')\]]+$/g, '')];
      return forms.some((form) => plainUrl(/^https?:/.test(form) ? form : `https://${form}`) === plainUrl(url));
    }),
  );
