import { create } from 'zustand';
import { messageOf } from '../../src-main/protocol/frames.ts';
import { LIMITS } from '../../src-main/protocol/limits.ts';
import { gateway } from '../gateway/connection.ts';
import { formatMegabytes } from '../lib/format.ts';
import { view } from '../lib/host.ts';
import { newId } from '../lib/ids.ts';
import { recall, remember } from '../lib/storage.ts';
import { type PickedFile, readFile } from './read-file.ts';

/** Room in a frame for all but the message and its attachments. */
const ENVELOPE_BYTES = 16 * 1024;

interface Unsent {
  text: string;
  files: PickedFile[];
  /** How many files are still being read. */
  reading: number;
  error?: string | undefined;
  /** Kept after a failed send until the message changes: it may have arrived, and must not arrive twice. */
  idempotencyKey?: string | undefined;
}

/** What is in the composer of each chat. `sent` and `focusRequests` are counters to react to. */
export const useUnsent = create(() => ({ chats: {} as Record<string, Unsent>, sent: 0, focusRequests: 0 }));

const storageKey = (key: string) => `unsent:${view}:${key}`;

export const unsentIn = (key: string): Unsent =>
  useUnsent.getState().chats[key] ?? { text: recall<string>(storageKey(key)) ?? '', files: [], reading: 0 };

function update(key: string, change: Partial<Unsent>): void {
  useUnsent.setState(({ chats }) => ({ chats: { ...chats, [key]: { ...unsentIn(key), ...change } } }));
  if (change.text !== undefined) remember(storageKey(key), change.text || undefined);
}

const edit = (key: string, change: Partial<Unsent>) =>
  update(key, { error: undefined, idempotencyKey: undefined, ...change });

export const focusComposer = () => useUnsent.setState(({ focusRequests }) => ({ focusRequests: focusRequests + 1 }));
export const setText = (key: string, text: string) => edit(key, { text });
export const detach = (key: string, file: PickedFile) =>
  edit(key, { files: unsentIn(key).files.filter((other) => other !== file) });

function add(key: string, file: PickedFile): void {
  const files = [...unsentIn(key).files, file];
  if (files.length > LIMITS.attachments) throw new Error(`A message can carry up to ${LIMITS.attachments} files.`);
  if (files.reduce((sum, { bytes }) => sum + bytes, 0) > LIMITS.attachmentBytes) {
    const limit = formatMegabytes(LIMITS.attachmentBytes);
    throw new Error(`“${file.attachment.fileName}” does not fit: a message can carry ${limit} in all.`);
  }
  update(key, { files });
}

export async function attach(key: string, files: File[]): Promise<void> {
  edit(key, { reading: unsentIn(key).reading + files.length });
  focusComposer();
  for (const file of files) {
    try {
      add(key, await readFile(file));
    } catch (error) {
      update(key, { error: messageOf(error) });
    }
    update(key, { reading: unsentIn(key).reading - 1 });
  }
}

export const isSendable = ({ text, files, reading }: Unsent) =>
  reading === 0 && (text.trim() !== '' || files.length > 0);

export async function send(key: string): Promise<void> {
  const unsent = unsentIn(key);
  if (!isSendable(unsent)) return;
  const { text, files, idempotencyKey = newId() } = unsent;
  const attachments = files.map((file) => file.attachment);
  const bytes = attachments.reduce((sum, { content }) => sum + content.length, new Blob([JSON.stringify(text)]).size);
  if (bytes > LIMITS.payloadBytes - ENVELOPE_BYTES) {
    return update(key, { error: `This message is over ${formatMegabytes(LIMITS.payloadBytes)}, too large to send.` });
  }

  edit(key, { text: '', files: [] });
  try {
    await gateway.request('chat.send', { sessionKey: key, message: text.trim(), attachments, idempotencyKey });
    useUnsent.setState(({ sent }) => ({ sent: sent + 1 }));
  } catch (error) {
    const since = unsentIn(key);
    update(key, {
      text: since.text ? `${text}\n${since.text}` : text,
      files: [...files, ...since.files],
      error: `Not sent. ${messageOf(error)}`,
      idempotencyKey: since.text || since.files.length > 0 ? undefined : idempotencyKey,
    });
  }
}
