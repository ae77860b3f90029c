const MARKS = { 'utf-8': 'efbbbf', 'utf-16le': 'fffe', 'utf-16be': 'feff' };
const DECLARED = /<(?:meta[^>]{0,200}charset|\?xml[^>]{0,200}encoding)\s{0,9}=\s{0,9}["']?([\w:-]{1,40})/i;

export const byteOrderMark = (bytes: Buffer) =>
  Object.entries(MARKS).find(([, mark]) => bytes.toString('hex', 0, 3).startsWith(mark))?.[0];

/** In the charset that the first bytes, the header or the markup states, in that order; else UTF-8. */
export function decode(bytes: Buffer, contentType: string): string {
  const inHeader = /charset=["']?([\w:-]+)/i.exec(contentType)?.[1];
  const isMarkup = !contentType || /html|xml/i.test(contentType);
  // Markup that can be read as ASCII is not UTF-16, whatever it says.
  const inMarkup = isMarkup && DECLARED.exec(bytes.toString('latin1', 0, 4096))?.[1]?.replace(/^utf-16.*/i, 'utf-8');
  for (const charset of [byteOrderMark(bytes), inHeader, inMarkup]) {
    try {
      if (charset) return new TextDecoder(charset).decode(bytes);
    } catch {
      // No such charset: the next source may name one.
    }
  }
  return new TextDecoder().decode(bytes);
}
