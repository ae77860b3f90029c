import type { ReactNode } from 'react';

export const isSafeLink = (url: string) => /^(https?:\/\/|mailto:)/i.test(url);

/** Anything but a web or mail address stays plain text. */
export function ExternalLink({ href, children }: { href?: string | undefined; children?: ReactNode }) {
  if (!href || !isSafeLink(href)) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
