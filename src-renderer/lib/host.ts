import type { Bridge } from '../../src-main/protocol/bridge.ts';

/** The desktop app's bridge. Absent in a browser. */
export const bridge = (window as { limpet?: Bridge }).limpet;

const asked = new URLSearchParams(location.search).get('view');
export const view = asked === 'quick' || asked === 'approval' ? asked : 'main';
