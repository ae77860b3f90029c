export const SCHEME = 'limpet';
export const ORIGIN = `${SCHEME}://app`;

export type View = 'main' | 'quick' | 'approval';

export const pageUrl = (view: View) => (view === 'main' ? `${ORIGIN}/` : `${ORIGIN}/?view=${view}`);

/** The link as the system may open it. Any other scheme could start a program, and links come from the model. */
export function externalLink(link: string): string | undefined {
  if (!URL.canParse(link)) return undefined;
  const url = new URL(link);
  return ['http:', 'https:', 'mailto:'].includes(url.protocol) ? url.href : undefined;
}
