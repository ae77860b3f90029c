import { type KeyboardEvent, useRef } from 'react';

const IME_KEY_CODE = 229;
/** Leaving a field ends its composition just before the blur, within this time. */
const ENDED_BY_BLUR_MS = 50;
const SETTLE_MS = 400;

export const isComposing = (event: KeyboardEvent) => event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;

/** Props for a text field whose Enter submits, unless that Enter belongs to an input method. */
export function useEnterKey(onEnter: () => void) {
  const composingUntil = useRef(0);
  const ignoreUntil = useRef(0);

  return {
    onCompositionStart() {
      composingUntil.current = Number.POSITIVE_INFINITY;
    },
    onCompositionEnd() {
      composingUntil.current = performance.now() + ENDED_BY_BLUR_MS;
    },
    onBlur() {
      if (performance.now() < composingUntil.current) ignoreUntil.current = performance.now() + SETTLE_MS;
      composingUntil.current = 0;
    },
    onKeyDown(event: KeyboardEvent) {
      if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return;
      event.preventDefault();
      if (performance.now() >= ignoreUntil.current) onEnter();
    },
  };
}
