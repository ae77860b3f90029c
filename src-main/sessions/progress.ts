import type { TurnEvent } from '../agent/turn.ts';
import { textOf } from '../models/types.ts';
import type { Emit } from '../protocol/events.ts';
import type { Draft } from '../protocol/shapes.ts';
import { replyBlocks } from './display.ts';
import type { Outcome } from './inbox.ts';

/** Each delta carries the whole reply so far, so they are sent no faster than a screen can use them. */
const DELTA_INTERVAL_MS = 33;

export type Progress = ReturnType<typeof reportProgress>;

/** Tells clients how one run is going, as `chat` and `agent` events. */
export function reportProgress(emit: Emit, sessionKey: string, runId: string) {
  let seq = 0;
  let draft: Draft | undefined;
  let unsent: Extract<TurnEvent, { type: 'draft' }> | undefined;
  let sentText = '';
  let replace = false;
  let pause: NodeJS.Timeout | undefined;
  const run = () => ({ runId, sessionKey, seq: ++seq });
  const step = () => ({ ...run(), ts: Date.now() });

  function flush(): void {
    if (!unsent) return;
    draft = {
      role: 'assistant',
      content: replyBlocks(unsent.content).filter(({ type }) => type !== 'toolCall'),
      timestamp: Date.now(),
    };
    const text = textOf(draft.content);
    const delta = text.slice(sentText.length);
    emit('chat', { ...run(), state: 'delta', deltaText: delta, message: draft, ...(replace && { replace }) });
    if (delta) emit('agent', { ...step(), stream: 'assistant', data: { delta, text } });
    [unsent, sentText, replace] = [undefined, text, false];
    clearTimeout(pause);
    pause = setTimeout(() => {
      pause = undefined;
      flush();
    }, DELTA_INTERVAL_MS);
  }

  function endDraft(): void {
    clearTimeout(pause);
    replace ||= draft !== undefined;
    [draft, unsent, pause, sentText] = [undefined, undefined, undefined, ''];
  }

  return {
    draft: () => draft,
    begin: () => emit('agent', { ...step(), stream: 'lifecycle', data: { phase: 'start' } }),

    report(event: TurnEvent): void {
      if (event.type === 'tool') {
        const { type, ...data } = event;
        emit('agent', { ...step(), stream: type, data });
      } else if (event.type === 'draft') {
        unsent = event;
        if (!pause) flush();
      } else {
        // A reply that was finished is sent to its end; one that failed is taken back.
        if (event.type === 'setback')
          [unsent, sentText, replace] = [draft && { type: 'draft', content: [] }, '', Boolean(draft) || replace];
        flush();
        endDraft();
      }
    },

    end({ status, text, usage }: Outcome): void {
      endDraft();
      const message: Draft = { role: 'assistant', content: [{ type: 'text', text }], timestamp: Date.now() };
      emit('agent', { ...step(), stream: 'lifecycle', data: { phase: status === 'error' ? 'error' : 'end' } });
      if (status === 'ok') emit('chat', { ...run(), state: 'final', message, usage });
      else if (status === 'error') emit('chat', { ...run(), state: 'error', errorMessage: text });
      else emit('chat', { ...run(), state: 'aborted' });
    },
  };
}
