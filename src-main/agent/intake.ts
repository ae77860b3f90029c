import { mkdirSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { ImageContent } from '../models/types.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Attachment } from '../protocol/shapes.ts';
import { codeOf } from '../store/files.ts';
import { head, tail } from '../tools/clip.ts';
import { imageType } from '../tools/images.ts';
import type { UserBody } from './entries.ts';

const EXCERPT_BYTES = 2000;

/** Turns what was sent into a stored message. Attachments, and a text too long for the model, become files in `folder`. */
export function takeIn(
  text: string,
  attachments: Attachment[],
  folder: () => string,
  maxBytes: number,
): Pick<UserBody, 'message' | 'files'> {
  const files: NonNullable<UserBody['files']> = [];
  const images: ImageContent[] = [];
  for (const { fileName, content } of attachments) {
    const bytes = Buffer.from(content, 'base64');
    const mimeType = bytes.length <= LIMITS.imageBytes ? imageType(bytes) : undefined;
    if (mimeType) images.push({ type: 'image', mimeType, data: bytes.toString('base64') });
    files.push({
      fileName,
      path: saveNew(folder(), fileName.replace(/^message\b/, 'attached message'), bytes),
      ...(mimeType && { image: true }),
    });
  }
  let shown = text;
  if (Buffer.byteLength(text) > maxBytes) {
    files.push({ fileName: 'message.txt', path: saveNew(folder(), 'message.txt', text) });
    const edge = Math.min(EXCERPT_BYTES, Math.floor(maxBytes / 3));
    const note = `[This message is too long for the model (${text.length.toLocaleString('en')} characters). All of it is in the attached message.txt.]`;
    // The question is as often after the pasted text as before it.
    shown = `${head(text, edge)}\n\n${note}\n\n${tail(text, edge)}`;
  }
  return {
    message: { role: 'user', content: [{ type: 'text', text: shown }, ...images], timestamp: Date.now() },
    ...(files.length > 0 && { files }),
  };
}

/** A name that every system accepts, and that stays inside its folder. */
export function safeFileName(name: string): string {
  const plain = name.replace(/[^\p{L}\p{M}\p{N} ._()+-]/gu, '_').replace(/^[. ]+|[. ]+$/g, '') || 'file';
  const extension = head(extname(plain), 20);
  const stem = head(plain.slice(0, plain.length - extname(plain).length), 120);
  return (/^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(plain) ? '_' : '') + (stem + extension).replace(/[. ]+$/, '');
}

/** Never replaces a file: a name that is taken gets a number. */
export function saveNew(folder: string, name: string, data: string | Buffer): string {
  mkdirSync(folder, { recursive: true });
  const safe = safeFileName(name);
  for (let copy = 1; ; copy++) {
    const path = join(folder, copy === 1 ? safe : safe.replace(/(\.[^.]*)?$/, ` (${copy})$1`));
    try {
      writeFileSync(path, data, { flag: 'wx' });
      return path;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}
