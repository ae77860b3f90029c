import { reveal } from '../approvals/ExactText.tsx';
import { splitPath } from '../lib/format.ts';
import { useShortPath } from '../lib/useShortPath.ts';

/** A file's name, then its folder, which loses its beginning when there is no room. */
export function PathName({ path }: { path: string }) {
  const { folder, name } = splitPath(useShortPath(path));
  return (
    <span className="path-name" title={path}>
      <span className="truncate">{reveal(name)}</span>{' '}
      <span className="truncate path-folder">
        <bdi>{reveal(folder)}</bdi>
      </span>
    </span>
  );
}
