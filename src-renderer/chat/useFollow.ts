import { useCallback, useEffect, useRef, useState } from 'react';

const AT_END_PX = 24;
const AWAY_PX = 80;
/** How long scrolling may go on after the input that began it. */
const INPUT_MS = 800;
const SETTLE_MS = 400;
/** A turn of the wheel is reported before it has moved anything, and scrolling meanwhile would cancel it. */
const WHEEL_LAG_MS = 250;

/** Keeps a growing list scrolled to its end, until the reader scrolls up or unfolds something. */
export function useFollow() {
  const [scroller, setScroller] = useState<HTMLElement>();
  const [away, setAway] = useState(false);
  const following = useRef(true);
  const steeredUntil = useRef(0);
  const pausedUntil = useRef(0);
  const last = useRef({ top: 0, height: 0, followedAt: 0 });

  const observe = useCallback(() => {
    if (!scroller) return;
    const { scrollTop: top, scrollHeight: height, clientHeight } = scroller;
    const gap = height - top - clientHeight;
    const rise = last.current.top - top;
    // The list also moves itself while heights change. Otherwise a move without input is a search or a screen reader.
    const settled = performance.now() > last.current.followedAt + SETTLE_MS;
    const unprompted = height === last.current.height && (settled || rise > clientHeight / 2);
    const byReader = performance.now() < steeredUntil.current || unprompted;
    if (gap < (rise > 0 ? 2 : AT_END_PX)) following.current = true;
    else if (rise > 0 && byReader) following.current = false;
    if (rise > 0 && byReader) steeredUntil.current = performance.now() + INPUT_MS;
    last.current = { ...last.current, top, height };
    setAway(!following.current && gap > AWAY_PX);
  }, [scroller]);

  const follow = useCallback(() => {
    observe();
    if (!scroller || !following.current || performance.now() < pausedUntil.current) return;
    scroller.scrollTop = scroller.scrollHeight;
    last.current = { ...last.current, top: scroller.scrollTop, followedAt: performance.now() };
  }, [scroller, observe]);

  const jumpToEnd = useCallback(() => {
    following.current = true;
    steeredUntil.current = pausedUntil.current = last.current.top = 0;
    follow();
  }, [follow]);

  useEffect(() => {
    if (!scroller) return;
    const listening = new AbortController();
    // Captured, so as to see each move before the list reacts to it.
    const options = { signal: listening.signal, passive: true, capture: true };
    const steerIf = (condition: boolean) => {
      if (condition) steeredUntil.current = performance.now() + INPUT_MS;
    };
    const yieldToWheel = ({ deltaY }: WheelEvent) => {
      steerIf(deltaY < 0);
      if (deltaY < 0) pausedUntil.current = performance.now() + WHEEL_LAG_MS;
    };
    scroller.addEventListener('scroll', observe, options);
    scroller.addEventListener('wheel', yieldToWheel, options);
    scroller.addEventListener('touchmove', () => steerIf(true), options);
    scroller.addEventListener('keydown', ({ key }) => steerIf(key !== 'Enter'), options);
    for (const type of ['pointerdown', 'pointermove'] as const) {
      // Only the scroll bar is the scroller itself.
      scroller.addEventListener(type, ({ target }) => steerIf(target === scroller), options);
    }
    const holdUnfolded = ({ target }: Event) => {
      if ((target as Element).closest('[aria-expanded="false"]')) following.current = false;
    };
    scroller.addEventListener('click', holdUnfolded, options);
    const resizes = new ResizeObserver(follow);
    // The scroller holds a viewport, and that the list's header, items and footer.
    for (const part of [scroller, ...scroller.querySelectorAll(':scope > * > *')])
      resizes.observe(part, { box: 'border-box' });
    return () => {
      listening.abort();
      resizes.disconnect();
    };
  }, [scroller, observe, follow]);

  const scrollerRef = useCallback((element: unknown) => {
    setScroller(element instanceof HTMLElement ? element : undefined);
  }, []);

  return { scrollerRef, away, jumpToEnd };
}
