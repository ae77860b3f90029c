import type { RequestFrame, ServerFrame } from './frames.ts';

/** The only IPC channels. `frame` carries the same frames as the WebSocket. */
export const CHANNELS = { frame: 'limpet:frame', action: 'limpet:action', navigate: 'limpet:navigate' } as const;

/** Where the main window should go: a chat, a new chat, or the settings. */
export type Destination = { page: 'chat'; sessionKey?: string | undefined } | { page: 'settings' | 'activity' };

/** What a window may ask of the desktop itself. */
export type WindowAction =
  { type: 'show-main'; to: Destination } | { type: 'hide' } | { type: 'fit'; height: number } | { type: 'quit' };

/** What the preload script puts at `window.limpet`. A browser has none. */
export interface Bridge {
  platform: string;
  send(frame: RequestFrame): void;
  onFrame(listener: (frame: ServerFrame) => void): void;
  act(action: WindowAction): void;
  /** A destination sent before the listener was added is delivered to it then. */
  onNavigate(listener: (to: Destination) => void): void;
}
