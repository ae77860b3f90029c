import { useEffect, useMemo, useState } from 'react';
import { create } from 'zustand';
import type { EventName } from '../../src-main/protocol/events.ts';
import { messageOf } from '../../src-main/protocol/frames.ts';
import type { Method, Params, Result } from '../../src-main/protocol/methods.ts';
import { gateway, whenOnline } from './connection.ts';

export interface Mirrored<T> {
  data?: T;
  error?: string | undefined;
  reload(): Promise<void>;
}

/** A hook for one answer of the gateway, fetched while something shows it and again on each of `events`. */
export function mirror<T>(fetch: () => Promise<T>, events: EventName[] = []): () => Mirrored<T> {
  let latest = 0;
  let users = 0;
  let stops: (() => void)[] = [];

  const useStore = create<Mirrored<T>>((set) => ({
    async reload() {
      const mine = ++latest;
      const outcome = await fetch().then(
        (data) => ({ data, error: undefined }),
        (error) => ({ error: messageOf(error) }),
      );
      if (mine === latest) set(outcome);
    },
  }));

  function retain() {
    const { reload } = useStore.getState();
    if (users++ === 0) stops = [whenOnline(reload), ...events.map((event) => gateway.on(event, reload))];
    return () => {
      if (--users === 0) for (const stop of stops) stop();
    };
  }

  return function useMirror() {
    // It depends on `retain`, since a component may go from one mirror to another.
    useEffect(retain, [retain]);
    return useStore();
  };
}

/** A mirror for each key. Answers are remembered, so that a row has its height as soon as it scrolls back into view. */
export function mirrorEach<T>(fetch: (key: string) => Promise<T>, events: EventName[]) {
  const mirrors = new Map<string, () => Mirrored<T>>();
  return function useMirrorOf(key: string) {
    const useMirror = mirrors.get(key) ?? mirror(() => fetch(key), events);
    mirrors.set(key, useMirror);
    return useMirror();
  };
}

/** A mirror that lasts as long as its component. When `params` change, the last answer stays, `stale`, meanwhile. */
export function useAnswer<M extends Method>(method: M, params: Params<M>, events: EventName[] = []) {
  const question = JSON.stringify([method, params, events]);
  const useMirror = useMemo(() => mirror<Result<M>>(() => gateway.request(method, params), events), [question]);
  const { data, error, reload } = useMirror();
  const [last, setLast] = useState(data);
  if (data !== undefined && data !== last) setLast(data);
  return { data: data ?? (error ? undefined : last), stale: data === undefined, error, reload };
}
