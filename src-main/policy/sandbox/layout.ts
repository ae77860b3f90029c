import { dirname } from 'node:path';
import { isInside } from '../../store/files.ts';
import type { Confinement } from './confinement.ts';

/** What is seen at a path and below it, until a deeper layer says otherwise. */
export interface Layer {
  path: string;
  /** `blank` is an empty folder in memory, and `own` one of the sandbox's own folders, put in this place. */
  kind: 'read' | 'write' | 'hide' | 'blank' | 'own';
  source?: string;
}

export const showsHost = (layer: Layer | undefined) => layer?.kind === 'read' || layer?.kind === 'write';

/** The folders strictly between the two, outermost first. */
export function between(top: string, path: string): string[] {
  const parent = dirname(path);
  return path === top || parent === top ? [] : [...between(top, parent), parent];
}

export function createLayers() {
  const layers = new Map<string, Layer>();
  function at(path: string): Layer | undefined {
    return layers.get(path) ?? above(path);
  }
  function above(path: string): Layer | undefined {
    return path === '/' ? undefined : at(dirname(path));
  }
  return {
    at,
    above,
    put: (layer: Layer) => layers.set(layer.path, layer),
    /** Each comes after those around it. */
    list: () => [...layers.values()].sort((a, b) => a.path.length - b.path.length),
  };
}

export type Layers = ReturnType<typeof createLayers>;
export type Reach = Pick<Confinement, 'folders' | 'hidden' | 'readOnly'>;

/** Lays the granted folders over what is there, and then what is hidden or read-only within anything that shows. */
export function confine(layers: Layers, { folders, hidden, readOnly }: Reach, exists: (path: string) => boolean): void {
  for (const { path, write } of folders.toSorted((a, b) => Number(a.write) - Number(b.write))) {
    const writable = write && !readOnly.some((each) => isInside(each, path));
    if (exists(path)) layers.put({ path, kind: writable ? 'write' : 'read' });
  }
  const outermostFirst = (paths: string[]) => paths.toSorted((a, b) => a.length - b.length);
  for (const path of outermostFirst(hidden))
    if (showsHost(layers.at(path)) && exists(path)) layers.put({ path, kind: 'hide' });
  for (const path of outermostFirst(readOnly))
    if (layers.at(path)?.kind === 'write' && exists(path)) layers.put({ path, kind: 'read' });
}

/** Writable folders on the way to a layer. If one were renamed, the next command would find that layer unguarded. */
export function pins(layers: Layers): string[] {
  const found = layers.list().flatMap(({ path }) => {
    const cover = layers.above(path);
    return cover?.kind === 'write' ? between(cover.path, path) : [];
  });
  return [...new Set(found)];
}
