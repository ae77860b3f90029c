const MAX_MATCHES = 5;

/** As many lines as fit, then how to find the rest: the prompt stays small however much is installed. */
export function boundedList(lines: string[], maxChars: number, finder: string): string {
  let used = 0;
  const firstLeftOut = lines.findIndex((line) => {
    used += line.length + 1;
    return used > maxChars;
  });
  if (firstLeftOut < 0) return lines.join('\n');
  return [...lines.slice(0, firstLeftOut), `…and ${lines.length - firstLeftOut} more: find them by ${finder}.`].join(
    '\n',
  );
}

/** The few that share most words with the query. A word in the name counts double. */
export function search<T extends { name: string; description: string }>(items: T[], query: string): T[] {
  const words = query.toLowerCase().match(/[\p{L}\p{N}_-]+/gu) ?? [''];
  const hits = (text: string) => words.filter((word) => text.toLowerCase().includes(word)).length;
  return items
    .map((item) => ({
      item,
      score: 2 * hits(item.name) + hits(item.description) + (words.includes(item.name) ? 4 : 0),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_MATCHES)
    .map(({ item }) => item);
}
