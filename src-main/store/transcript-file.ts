import { appendFileSync, readFileSync } from 'node:fs';
import { Refusal } from '../protocol/frames.ts';
import { ifMissing } from './files.ts';

const FORMAT_VERSION = 1;

export interface Linked {
  id: string;
  parentId: string | null;
}

/**
 * A JSONL file that only grows: a header, then entries that each name their parent. An entry whose parent is not the
 * line before it starts a new branch, which is how an edit keeps what it replaced.
 */
export function openTranscriptFile<Entry extends Linked>(
  path: string,
  header: { id: string; key: string },
  isEntry: (value: unknown) => value is Entry,
) {
  let text = '';
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    ifMissing('')(error);
  }
  /** The live branch, oldest first. */
  const entries: Entry[] = [];
  const positions = new Map<string, number>();
  let damagedLines = 0;
  let storedKey = header.key;

  /** Returns the entries that this one takes off the live branch. */
  function link(entry: Entry): Entry[] {
    // An unknown parent was on a damaged line; what came before it still counts.
    const parent = entry.parentId === null ? -1 : (positions.get(entry.parentId) ?? entries.length - 1);
    const dropped = entries.splice(parent + 1);
    for (const { id } of dropped) positions.delete(id);
    positions.set(entry.id, entries.push(entry) - 1);
    return dropped;
  }

  for (const line of text.split('\n')) {
    if (!line.trim()) continue;
    const value = parseLine(line);
    if (isEntry(value)) link(value);
    else if (value?.type !== 'session') damagedLines++;
    else if (Number(value.version) > FORMAT_VERSION)
      throw new Refusal('A newer Limpet wrote this chat. Update Limpet to open it.');
    else if (typeof value.key === 'string') storedKey = value.key;
  }

  const headerLine = JSON.stringify({ type: 'session', version: FORMAT_VERSION, ...header, timestamp: Date.now() });
  // What the next write must start with: the header, or the end of a line that a crash cut short.
  let lead = text === '' ? `${headerLine}\n` : text.endsWith('\n') ? '' : '\n';

  return {
    entries: entries as readonly Entry[],
    damagedLines,
    storedKey,
    positionOf: (id: string) => positions.get(id),

    /** `durable` waits for the disk, so that the entry outlives a power cut as well as a crash. */
    append(entry: Entry, durable = false): Entry[] {
      try {
        appendFileSync(path, `${lead}${JSON.stringify(entry)}\n`, { mode: 0o600, flush: durable });
      } catch (error) {
        lead = `\n${lead.trimStart()}`;
        throw error;
      }
      lead = '';
      return link(entry);
    },
  };
}

function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(line.trim()) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}
