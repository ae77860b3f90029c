import { lstatSync, mkdirSync, readFileSync, unlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isInside, realPathOr } from '../../store/files.ts';
import type { Job } from './backend.ts';
import { between, confine, createLayers, type Layer, pins, showsHost } from './layout.ts';

/** Where a command finds its start script and sockets. */
export const RUN_FOLDER = '/run/limpet';
const MAX_MOUNTS = 1000;

export type Mount = Layer & { isFolder: boolean };

/** Undefined unless it is there and no link leads to it. */
function lookAt(path: string) {
  try {
    const info = lstatSync(path);
    return !info.isSymbolicLink() && realPathOr(path) === path ? info : undefined;
  } catch {
    return undefined;
  }
}

/** A socket can be connected to even on a read-only mount. */
function hostSockets(): string[] {
  const table = process.platform === 'linux' ? readFileSync('/proc/net/unix', 'utf8') : '';
  const paths = new Set(table.match(/(?<= \d+ )\/.*/g));
  return [...paths].map(realPathOr).filter((path) => lookAt(path)?.isSocket());
}

/** In a folder that commands write to, one may have left a link where the mount point goes. */
function makeMountPoint(path: string, isFolder: boolean): void {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (isFolder ? found?.isDirectory() : found?.isFile()) return;
  if (found) unlinkSync(path);
  if (isFolder) mkdirSync(path);
  else writeFileSync(path, '', { flag: 'wx' });
}

/** The file system of a sandbox that is built from mounts. Every mount point within the owner's folders exists. */
export function planMounts({ confinement, home, temp, run, caches }: Job, shown: string[], hidden: string[]): Mount[] {
  const layers = createLayers();
  const exists = (path: string) => lookAt(path) !== undefined;
  const granted = (path: string) => confinement.folders.some((folder) => isInside(folder.path, path));
  if (['/', '/run', '/proc', '/dev'].some(granted)) throw new Error('The sandbox cannot show /, /run, /proc or /dev.');

  layers.put({ path: '/tmp', kind: 'own', source: temp });
  if (!granted(home) && !['/', '/tmp'].includes(home)) layers.put({ path: home, kind: 'blank' });
  for (const path of shown.toSorted((a, b) => a.length - b.length))
    if (path !== '/tmp' && !showsHost(layers.at(path)) && exists(path)) layers.put({ path, kind: 'read' });
  const allHidden = [...confinement.hidden, ...hidden, ...hostSockets()];
  confine(layers, { ...confinement, hidden: allHidden }, exists);
  for (const { place, source } of caches) {
    const path = join(home, place);
    const cover = layers.at(path);
    if (cover?.path !== path && (!showsHost(cover) || lookAt(path)?.isDirectory()))
      layers.put({ path, kind: 'own', source });
  }
  layers.put({ path: RUN_FOLDER, kind: 'read', source: run });
  for (const path of pins(layers)) layers.put({ path, kind: 'write' });

  const isFolder = ({ path, kind, source }: Layer) => kind === 'blank' || !!lookAt(source ?? path)?.isDirectory();
  for (const layer of layers.list()) {
    const cover = layers.above(layer.path);
    if (cover?.kind !== 'own' || !cover.source) continue;
    // Only one name deep, so that no path leads through a folder that a command has written in.
    const [outermost] = between(cover.path, layer.path);
    if (outermost) layers.put({ path: outermost, kind: 'blank' });
    makeMountPoint(join(cover.source, basename(outermost ?? layer.path)), !!outermost || isFolder(layer));
  }

  const mounts = layers.list().map((layer) => ({ ...layer, isFolder: isFolder(layer) }));
  if (mounts.length > MAX_MOUNTS)
    throw new Error(`The sandbox takes at most ${MAX_MOUNTS} folders and protected files. Grant a smaller folder.`);
  return mounts;
}
