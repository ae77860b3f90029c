const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})(.*)$/;
/** An indented line or a list item may belong to the block before it. */
const CONTINUES = /^(\s|[-*+]\s|\d+[.)]\s|$)/;

/** Cuts Markdown at the blank lines where each side renders alone as it would in the whole. */
export function splitBlocks(text: string): string[] {
  const blocks: string[] = [];
  let lines: string[] = [];
  let openFence: string | undefined;

  for (const line of text.split('\n')) {
    if (!openFence && lines.at(-1)?.trim() === '' && !CONTINUES.test(line)) {
      blocks.push(lines.join('\n'));
      lines = [];
    }
    lines.push(line);
    const [, fence, info] = FENCE.exec(line) ?? [];
    if (!openFence) openFence = fence;
    else if (fence?.startsWith(openFence) && !info?.trim()) openFence = undefined;
  }
  return [...blocks, lines.join('\n')];
}
