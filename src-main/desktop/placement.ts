export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  x: number;
  y: number;
}

const GAP = 12;

const clamp = (value: number, least: number, most: number) => Math.round(Math.max(least, Math.min(value, most)));

/** Shrinks and moves a box as little as it takes to lie inside the area. */
export function within(area: Box, box: Box, gap = 0): Box {
  const width = clamp(box.width, 1, area.width - 2 * gap);
  const height = clamp(box.height, 1, area.height - 2 * gap);
  return {
    x: clamp(box.x, area.x + gap, area.x + area.width - gap - width),
    y: clamp(box.y, area.y + gap, area.y + area.height - gap - height),
    width,
    height,
  };
}

/** As near as the work area allows, which is beside a tray icon on any edge of the screen. */
export const around = (area: Box, anchor: Box, size: Size): Box =>
  within(
    area,
    { ...size, x: anchor.x + (anchor.width - size.width) / 2, y: anchor.y + (anchor.height - size.height) / 2 },
    GAP,
  );

export const centred = (area: Box, size: Size): Box => around(area, area, size);

/** At the top, so that the buttons of a popup stay clear of the message field, and the corners free for banners. */
export const topCentre = (area: Box, size: Size): Box => around(area, { ...area, height: 0 }, size);
