// Redraws the PNG icons, which are committed. Needs rsvg-convert: node resources/draw-icons.mjs
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const draw = (svg, size, name) => execFileSync('rsvg-convert', ['-w', `${size}`, '-o', beside(name)], { input: svg });

// The app's shell with fewer, wider ribs, so that they survive at 16 pixels.
const SHELL =
  'M13.3 6.2q2.1-2 4.4-.1Q25.6 13.2 31 21.8q1.5 3.2-2.4 3.4-2.6 2.2-5.8 1.2-3.4 2.2-6.8.8-3.4 1.4-6.6-.8-3.4 1-6-1.2Q-.5 25 1 21.8 6 13.4 13.3 6.2z';
const RIBS = 'M13.4 11 7.4 27h3zM15.6 11 14.7 29h2.7zM17.8 11 21.8 27.5h3z';
const ROOM_FOR_BADGE = '<circle cx="25" cy="8" r="9"/>';

// Each state differs in shape, since macOS shows them in one colour.
const STATES = {
  idle: { shell: '#14a89a' },
  working: {
    shell: '#14a89a',
    cut: ROOM_FOR_BADGE,
    badge: (colour = '#14a89a') =>
      `<path d="M25 3a5 5 0 1 1-5 5" fill="none" stroke="${colour}" stroke-width="3" stroke-linecap="round"/>`,
  },
  'needs-you': {
    shell: '#14a89a',
    cut: ROOM_FOR_BADGE,
    badge: (colour = '#f59e0b') => `<circle cx="25" cy="8" r="6.5" fill="${colour}"/>`,
  },
  offline: {
    shell: '#8a9394',
    cut: '<path d="M5 4 28 29" stroke="#000" stroke-width="7"/>',
    badge: (colour = '#8a9394') =>
      `<path d="M5 4 28 29" stroke="${colour}" stroke-width="2.8" stroke-linecap="round"/>`,
  },
};

const trayIcon = ({ shell, cut = '', badge }, colour) => `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
  <mask id="cuts"><rect width="32" height="32" fill="#fff"/><path d="${RIBS}"/>${cut}</mask>
  <path d="${SHELL}" fill="${colour ?? shell}" mask="url(#cuts)"/>${badge?.(colour) ?? ''}
</svg>`;

const appIcon = readFileSync(beside('icon.svg'));
draw(appIcon, 1024, 'icon.png');
draw(appIcon, 256, 'icon-256.png');

for (const [name, state] of Object.entries(STATES)) {
  draw(trayIcon(state), 16, `tray/${name}.png`);
  draw(trayIcon(state), 32, `tray/${name}@2x.png`);
  draw(trayIcon(state), 64, `tray/${name}-large.png`);
  draw(trayIcon(state, '#000'), 18, `tray/${name}Template.png`);
  draw(trayIcon(state, '#000'), 36, `tray/${name}Template@2x.png`);
}
