import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { digest } from '../store/files.ts';

const MAX_FILES = 500;
const MAX_BYTES = 50 * 1024 * 1024;
const IMPORTABLE = /^\.(py|[cm]?js|rb|pl|php|lua)$/;
const CODE = /^\.(py|pyc|so|[cm]?[jt]s|node|rb|p[lm]|php|lua|r|(ba|z)?sh|ps1|env)$|^$/i;

/**
 * Pins a script with the code beside it that it can load: its neighbours in its own language, and any file or folder
 * that it, or they, mention by name. Data files are left out, so they can change. Throws if that is too much.
 */
export function hashOfScript(script: string): string {
  const folder = dirname(script);
  const neighbours = readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
  const pinned = new Set([
    script,
    ...neighbours.filter((path) => IMPORTABLE.test(extname(script)) && extname(path) === extname(script)),
  ]);
  const hashes: string[] = [];
  for (const path of pinned) {
    const info = statSync(path);
    if (pinned.size > MAX_FILES || info.size > MAX_BYTES) throw new Error(`${script} loads too much to be pinned.`);
    if (info.isDirectory()) for (const name of readdirSync(path).sort()) pinned.add(join(path, name));
    if (!info.isFile() || !(path === script || CODE.test(extname(path)))) continue;
    const bytes = readFileSync(path);
    hashes.push(`${path} ${digest(bytes)}`);
    const words = new Set(bytes.toString('latin1').match(/[\w-]+/g));
    for (const each of neighbours) if (words.has(/[\w-]+/.exec(basename(each))?.[0] ?? '')) pinned.add(each);
  }
  return digest(hashes.join('\n'));
}
