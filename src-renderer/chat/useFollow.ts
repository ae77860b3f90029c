import { useCallback, useEffect, useRef, useState } from 'react';

const AT_END_PX = 24;
const AWAY_PX = 80;

/** Keeps a growing list scrolled to its end, until the reader scrolls up or unfolds something. */
export function useFollow() {
  const [scroller, setScroller] = useState<HTMLElement>();
  const [away, setAway] = useState(false);
  const following = useRef(true);
  const last = useRef({ top: 0, height: 0 });

  const observe = useCallback(() => {
    if (!scroller) return;
    const { scrollTop: top, scrollHeight: height, clientHeight } = scroller;
    const gap = height - top - clientHeight;
    const rise = last.current.top - top;
    // The list also moves itself, by a little, whenever the heights of its items change.
    const byReader = height === last.current.height || Math.min(rise, gap) > clientHeight;
    if (gap < (rise > 0 ? 2 : AT_END_PX)) following.current = true;
    else if (rise > 0 && byReader) following.current = false;
    last.current = { top, height };
    setAway(!following.current && gap > AWAY_PX);
  }, [scroller]);

  const follow = useCallback(() => {
    observe();
    if (!scroller || !following.current) return;
    scroller.scrollTop = scroller.scrollHeight;
    last.current.top = scroller.scrollTop;
  }, [scroller, observe]);

  const jumpToEnd = useCallback(() => {
    following.current = true;
    last.current.top = 0;
    follow();
  }, [follow]);

  useEffect(() => {
    if (!scroller) return;
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    const letGoIf = (condition: unknown) => {
      if (condition) following.current = false;
    };
    scroller.addEventListener('scroll', observe, options);
    scroller.addEventListener('wheel', (event) => letGoIf(event.deltaY < 0), options);
    scroller.addEventListener('touchmove', () => letGoIf(true), options);
    scroller.addEventListener(
      'click',
      ({ target }) => letGoIf((target as Element).closest('[aria-expanded]')),
      options,
    );
    const resizes = new ResizeObserver(follow);
    resizes.observe(scroller);
    return () => {
      listening.abort();
      resizes.disconnect();
    };
  }, [scroller, observe, follow]);

  const scrollerRef = useCallback((element: unknown) => {
    setScroller(element instanceof HTMLElement ? element : undefined);
  }, []);

  // The list reports a new height before it has drawn it.
  const onGrowth = useCallback(() => void requestAnimationFrame(follow), [follow]);

  return { scrollerRef, onGrowth, away, jumpToEnd };
}
