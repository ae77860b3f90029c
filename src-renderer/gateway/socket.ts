import type { RequestFrame, ServerFrame } from '../../src-main/protocol/frames.ts';

const QUIET_MS = 15_000;

interface Listeners {
  onFrame(frame: ServerFrame): void;
  /** Nothing has arrived for a while: send something that will be answered. */
  onQuiet(): void;
  onLost(): void;
}

export type Socket = ReturnType<typeof openSocket>;

/** A WebSocket to the page's own host, which notices when it has died silently, as it does during sleep. */
export function openSocket({ onFrame, onQuiet, onLost }: Listeners) {
  const socket = new WebSocket(`${location.protocol === 'https:' ? 'wss' : 'ws'}://${location.host}/`);
  let quietSpells = 0;

  const watchdog = setInterval(() => {
    // A long upload holds the answer back.
    if (socket.bufferedAmount > 1024) return;
    quietSpells++;
    if (quietSpells === 2) onQuiet();
    if (quietSpells > 2) onLost();
  }, QUIET_MS);

  socket.onmessage = ({ data }) => {
    quietSpells = 0;
    onFrame(JSON.parse(data));
  };
  socket.onclose = onLost;

  return {
    send: (frame: RequestFrame) => socket.send(JSON.stringify(frame)),
    close() {
      clearInterval(watchdog);
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
