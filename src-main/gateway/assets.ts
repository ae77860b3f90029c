import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';

/** Styles may be inline, since CodeMirror writes its own. Nothing loads from, or reaches, another address. */
export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
};

/** A file of the built interface, for a browser or a window. None holds a secret. */
export async function serveAsset(
  root: string,
  pathname: string,
): Promise<{ body: Buffer; headers: Record<string, string> } | undefined> {
  const name = pathname === '/' ? 'index.html' : /^\/((?:assets\/)?[\w-][\w.-]*)$/.exec(pathname)?.[1];
  const type = name && TYPES[extname(name)];
  const body = type && (await readFile(join(root, name)).catch(() => undefined));
  if (!body) return undefined;
  return {
    body,
    headers: {
      'content-type': type,
      'content-security-policy': CONTENT_SECURITY_POLICY,
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
      // The name of a built asset holds its hash.
      'cache-control': name.startsWith('assets/') ? 'max-age=31536000, immutable' : 'no-cache',
    },
  };
}
