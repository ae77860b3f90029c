import { contextBridge, ipcRenderer } from 'electron';
import { type Bridge, CHANNELS, type Destination } from '../src-main/protocol/bridge.ts';
import type { ServerFrame } from '../src-main/protocol/frames.ts';

let navigate: ((to: Destination) => void) | undefined;
let undelivered: Destination | undefined;

ipcRenderer.on(CHANNELS.navigate, (_event, to: Destination) => {
  if (navigate) navigate(to);
  else undelivered = to;
});

const bridge: Bridge = {
  platform: process.platform,
  send: (frame) => ipcRenderer.send(CHANNELS.frame, frame),
  onFrame: (listener) => void ipcRenderer.on(CHANNELS.frame, (_event, frame: ServerFrame) => listener(frame)),
  act: (action) => ipcRenderer.send(CHANNELS.action, action),
  onNavigate(listener) {
    navigate = listener;
    if (undelivered) listener(undelivered);
    undelivered = undefined;
  },
};

contextBridge.exposeInMainWorld('limpet', bridge);
