import { useLayoutEffect, useRef, useState } from 'react';

/** A ref for a box, and whether that box holds more than it shows. */
export function useOverflow() {
  const box = useRef<HTMLPreElement>(null);
  const [overflows, setOverflows] = useState(false);

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const measure = () => setOverflows(element.scrollHeight > element.clientHeight + 1);
    const observer = new ResizeObserver(measure);
    for (const part of [element, ...element.querySelectorAll(':scope > code')]) observer.observe(part);
    measure();
    return () => observer.disconnect();
  }, []);

  return [box, overflows] as const;
}
