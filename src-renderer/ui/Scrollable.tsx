import type { ComponentProps } from 'react';

/** Preformatted text that may overflow, and so must be reachable by keyboard to be scrolled. */
export function Scrollable(props: ComponentProps<'pre'>) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
  return <pre tabIndex={0} {...props} />;
}
