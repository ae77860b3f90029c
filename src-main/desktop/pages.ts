import { join } from 'node:path';
import { app, protocol, session } from 'electron';
import { serveAsset } from '../gateway/assets.ts';
import { ORIGIN, SCHEME } from './addresses.ts';

/** What Electron must be told before it is ready. */
export function preparePages(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
  // Except on macOS, the spell checker downloads its dictionaries from Google as soon as a session exists.
  if (process.platform !== 'darwin') app.on('session-created', (created) => created.setSpellCheckerLanguages([]));
}

/** Serves the interface at `ORIGIN`, and takes from its pages every ability that they do not need. */
export function servePages(): void {
  const root = join(app.getAppPath(), 'out', 'renderer');
  protocol.handle(SCHEME, async ({ url }) => {
    const asset = url.startsWith(`${ORIGIN}/`) ? await serveAsset(root, new URL(url).pathname) : undefined;
    return asset ? new Response(asset.body, { headers: asset.headers }) : new Response(null, { status: 404 });
  });

  const pages = session.defaultSession;
  const isAllowed = (permission: string) => permission === 'clipboard-sanitized-write';
  pages.setPermissionRequestHandler((_contents, permission, answer) => answer(isAllowed(permission)));
  pages.setPermissionCheckHandler((_contents, permission) => isAllowed(permission));
  pages.on('will-download', (event) => event.preventDefault());
}
