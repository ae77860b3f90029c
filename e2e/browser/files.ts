import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const filesHolding = (folder: string, text: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => ['utf8', 'utf16le'].some((code) => readFileSync(path).includes(text, 0, code as BufferEncoding)));
