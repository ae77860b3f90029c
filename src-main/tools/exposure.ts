import { lstatSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { textOf } from '../models/types.ts';
import type { ChatFacts } from '../policy/chat-facts.ts';
import type { CommandEffect, Effect } from '../policy/effect.ts';
import type { OutsideText } from '../policy/outside-text.ts';
import type { Places } from '../policy/places.ts';
import type { Caller } from '../policy/policy.ts';
import { textOrEmpty } from '../store/files.ts';
import type { FileChange, Journal } from '../undo/contract.ts';
import type { ToolOutput } from './tool.ts';

export interface ExposureOptions {
  chats: ChatFacts;
  outside: OutsideText;
  places: Places;
  journal: Journal;
  /** A file of Limpet's own, to find out whether this disk stamps reads. */
  probe: string;
}

export type Exposure = ReturnType<typeof createExposure>;

/** Follows outside text from tool results into chats, from chats into files, and from files into other chats. */
export function createExposure({ chats, outside, places, journal, probe }: ExposureOptions) {
  /** Running commands, whose files are marked only when they end. */
  const running = new Set<{ since: number; source(): string | undefined }>();
  let stampsWork: boolean | undefined;

  function beingWritten(path: string): string | undefined {
    const changedAt = running.size > 0 ? (lstatSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0) : 0;
    return [...running].map(({ since, source }) => (changedAt >= since ? source() : undefined)).find(Boolean);
  }
  const sourceOf = (path: string) => outside.sourceOf(path) ?? beingWritten(path);

  function readsAreStamped(): boolean {
    writeFileSync(probe, '.');
    utimesSync(probe, 0, new Date());
    readFileSync(probe);
    return lstatSync(probe).atimeMs > 0;
  }

  return {
    /** A note as a chat may be given it unasked. */
    cleanPart: (path: string, text: string) => (beingWritten(path) ? '' : outside.cleanPart(path, text)),

    /** Before a file tool runs, so that a crash cannot leave outside text unmarked. */
    async beforeTool(effect: Effect, { sessionId, ownerWords }: Caller): Promise<void> {
      const source = chats.exposedBy(sessionId);
      if (effect.kind === 'move') {
        outside.markMove(effect.path, effect.to);
        // A file that becomes a note is given to every chat.
        if (source && places.isNote(effect.to)) outside.markFiles([effect.to], source);
      }
      if (effect.kind !== 'write' || !source || places.isStanding(effect.path)) return;
      if (places.isNote(effect.path))
        outside.markNote(effect.path, textOrEmpty(effect.path), await effect.content(), source, ownerWords());
      else outside.markFiles([effect.path], source);
    },

    afterTool(effect: Effect, { content, outside: told, links, readFiles }: ToolOutput, { sessionId }: Caller): void {
      if (links?.length) chats.see(sessionId, links);
      if (chats.exposedBy(sessionId)) return;
      const isFile = effect.kind === 'read' && lstatSync(effect.path, { throwIfNoEntry: false })?.isFile();
      const source =
        told ??
        (readFiles ?? (isFile ? [effect.path] : [])).map(sourceOf).find(Boolean) ??
        outside.sourceOfNameIn(textOf(content));
      if (source) chats.expose(sessionId, source);
    },

    /** `source` says whether the command's output and files count as outside text so far. */
    watchCommand(
      { command, cwd }: CommandEffect,
      folders: string[],
      { sessionId }: Caller,
      network: () => string | undefined,
    ) {
      stampsWork ??= readsAreStamped();
      const named = places.outsideOrigin(cwd) ?? places.outsideOriginNamedIn(command);
      const others = [...running];
      const hasRead = chats.exposedBy(sessionId)
        ? undefined
        : outside.watchReads(folders, journal.dependencyFolders(), stampsWork);
      let found: string | undefined;
      let ended = false;
      const own = () => chats.exposedBy(sessionId) ?? network() ?? named;
      function source(): string | undefined {
        if (!ended) found ??= own() ?? hasRead?.() ?? others.map((other) => other.source()).find(Boolean);
        return found;
      }
      // File times come from a coarser clock.
      const entry = { since: Date.now() - 50, source };
      running.add(entry);
      return {
        source,
        /** Limpet is about to read the files itself, which must not count. */
        settle(): void {
          source();
          ended = true;
        },
        end: () => void running.delete(entry),
      };
    },

    async commandWrote(
      changes: FileChange[],
      folders: string[],
      source: string | undefined,
      { ownerWords }: Caller,
    ): Promise<void> {
      if (!source) return;
      const written = changes.filter(
        ({ kind, path }) =>
          kind !== 'deleted' && !places.isStanding(path) && lstatSync(path, { throwIfNoEntry: false })?.isFile(),
      );
      for (const { path, before } of written.filter((change) => places.isNote(change.path))) {
        outside.markNote(path, (await before())?.toString() ?? '', textOrEmpty(path), source, ownerWords());
      }
      outside.markFiles(
        written.map(({ path }) => path).filter((path) => !places.isNote(path)),
        source,
      );
      // Where changes cannot be seen, anything may have been written.
      for (const folder of folders) if (!(await journal.canCover(folder))) outside.markFiles([folder], source);
    },
  };
}
