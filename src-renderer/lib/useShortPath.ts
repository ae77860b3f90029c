import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';

const useWorkspace = mirror(async () => (await gateway.request('files.list', {})).workspace, ['config.changed']);

/** A path in the workspace, without the way there. Any other text stays as it is. */
export function useShortPath(path: string): string {
  const root = useWorkspace().data;
  const isInside = root && path.startsWith(root) && /^[\\/]/.test(path.slice(root.length));
  return isInside ? `Workspace${path.slice(root.length)}` : path;
}
