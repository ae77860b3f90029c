import type { Status } from '../protocol/shapes.ts';

/** The file in `resources/tray`. macOS tints an image whose name ends in Template to suit the menu bar. */
export function trayIconFile(platform: NodeJS.Platform, state: Status['state']): string {
  if (platform === 'darwin') return `${state}Template.png`;
  // Linux panels come in every height, and scale down one large picture.
  return platform === 'linux' ? `${state}-large.png` : `${state}.png`;
}
