import { useEffect } from 'react';
import { create } from 'zustand';
import type { EventName } from '../../src-main/protocol/events.ts';
import { messageOf } from '../../src-main/protocol/frames.ts';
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
    useEffect(retain, []);
    return useStore();
  };
}
