import { existsSync, lstatSync, lutimesSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { OutsideText as Listed } from '../protocol/safety.ts';
import type { Database } from '../store/database.ts';
import { isInside, textOrEmpty } from '../store/files.ts';
import { addedLines, linesOf, quotesOwner } from './owner-words.ts';
import type { Places } from './places.ts';

/** Past this many files, a command counts as having read one of them. */
const MAX_WATCHED = 1000;

interface Mark {
  path: string;
  /** One line of a daily note, or empty for a whole file or folder. */
  line: string;
  source: string;
  at: number;
}

export type OutsideText = ReturnType<typeof openOutsideText>;

/** What exposed chats have written. It stays outside text, and exposes whoever reads it, until the owner keeps it. */
export function openOutsideText(db: Database, places: Places, onChange: () => void) {
  const insert = db.prepare('INSERT OR IGNORE INTO outside_text VALUES (?, ?, ?, ?)');
  const marksOf = db.prepare<[string], Mark>('SELECT * FROM outside_text WHERE path = ?');
  const all = db.prepare<[], Mark>('SELECT * FROM outside_text ORDER BY at DESC');
  const below = db.prepare<[string, string], Mark>('SELECT * FROM outside_text WHERE path > ? AND path < ?');
  const under = (folder: string) => [...marksOf.all(folder), ...below.all(folder + sep, `${folder + sep}\u{10FFFF}`)];
  const remove = db.prepare('DELETE FROM outside_text WHERE path = ?');

  const addAll = db.transaction((marks: Omit<Mark, 'at'>[]) => {
    for (const { path, line, source } of marks) insert.run(path, line, source, Date.now());
    if (marks.length > 0) onChange();
  });

  /** Marks that still hold: the file is there, and a note still has the line. */
  function standing(marks: Mark[]): Mark[] {
    const lines = new Map<string, Set<string>>();
    return marks.filter(({ path, line }) => {
      if (!line) return existsSync(path);
      if (!lines.has(path)) lines.set(path, new Set(linesOf(textOrEmpty(path))));
      return lines.get(path)?.has(line);
    });
  }

  function wholeMark(path: string): Mark | undefined {
    return (
      marksOf.all(path).find(({ line }) => !line) ?? (dirname(path) === path ? undefined : wholeMark(dirname(path)))
    );
  }

  /** A clone is one thing to keep, not a thousand. */
  function groupOf({ path, line }: Mark, roots: string[]): string {
    const root = line
      ? undefined
      : roots.filter((folder) => isInside(folder, path)).sort((a, b) => b.length - a.length)[0];
    return root ? join(root, relative(root, path).split(sep)[0] ?? '') : path;
  }

  return {
    /** Where the outside text in this file came from, if it holds any. */
    sourceOf: (path: string) =>
      places.outsideOrigin(path) ?? (wholeMark(path) ?? standing(marksOf.all(path))[0])?.source,
    holdsAny: (path: string) =>
      places.outsideOrigin(path) !== undefined || wholeMark(path) !== undefined || standing(under(path)).length > 0,

    /** A name of a word or two orders nothing, but a long one in a listing is outside text too. */
    sourceOfNameIn(text: string): string | undefined {
      const isWordy = (name: string) =>
        name.length > 40 ||
        name
          .replace(/\.\w+$/, '')
          .split(/[^\p{L}]+|(?<=\p{Ll})(?=\p{Lu})/u)
          .filter(Boolean).length > 2;
      const names = new Set<string>();
      return all.all().find(({ path, line }) => {
        const fresh = line
          ? []
          : path
              .split(sep)
              .slice(-2)
              .filter((name) => !names.has(name) && names.add(name) && !path.includes(`${sep}.git${sep}`));
        return fresh.some((name) => isWordy(name) && text.includes(name));
      })?.source;
    },

    /** A note as a chat may be given it unasked. */
    cleanPart(path: string, text: string): string {
      if (wholeMark(path) || places.outsideOrigin(path)) return '';
      const marked = new Set(marksOf.all(path).map(({ line }) => line));
      return marked.size > 0
        ? text
            .split('\n')
            .filter((line) => !marked.has(line.trim()))
            .join('\n')
            .trim()
        : text;
    },

    markFiles: (paths: string[], source: string) => addAll(paths.map((path) => ({ path, line: '', source }))),

    /** The owner's own words are never outside text. */
    markNote(path: string, before: string, after: string, source: string, ownerWords: string[]): void {
      addAll(
        addedLines(before, after)
          .filter((line) => !quotesOwner(line, ownerWords))
          .map((line) => ({ path, line, source })),
      );
    },

    markMove(from: string, to: string): void {
      const origin = places.outsideOrigin(from) ?? wholeMark(from)?.source;
      addAll(
        origin
          ? [{ path: to, line: '', source: origin }]
          : under(from).map((mark) => ({ ...mark, path: to + mark.path.slice(from.length) })),
      );
    },

    /**
     * Tells whether a command has read any outside text since this call. The system stamps a file when it is read, if
     * its last stamp is older than its last change, so the stamps are set back first.
     */
    watchReads(folders: string[], dependencies: string[], stampsWork: boolean): () => string | undefined {
      const written = standing(folders.flatMap(under));
      // A search through a dependency folder lists it, which loading a package from it does not.
      const listed = dependencies.flatMap((path) => {
        const source =
          stampsWork &&
          existsSync(path) &&
          folders.some((folder) => isInside(folder, path)) &&
          places.outsideOrigin(path);
        return source ? { path, source } : [];
      });
      const marks = [...written, ...listed.slice(0, MAX_WATCHED)];
      const stamp = (path: string) => lstatSync(path, { throwIfNoEntry: false });
      const blind =
        written.length > MAX_WATCHED || !stampsWork
          ? written[0]
          : written.find(({ path }) => stamp(path)?.isDirectory());
      if (blind) return () => blind.source;
      try {
        for (const { path } of marks) {
          const info = stamp(path);
          if (info?.atimeMs) lutimesSync(path, 0, info.mtimeMs / 1000);
        }
      } catch {
        return () => marks[0]?.source;
      }
      // Setting the stamp back again, or moving the file to a name with no mark, shows in its change time.
      const changed = marks.map(({ path }) => stamp(path)?.ctimeMs);
      return () =>
        marks.find(({ path }, index) => {
          const info = stamp(path);
          return info?.atimeMs !== 0 || (!info.isDirectory() && info.ctimeMs !== changed[index]);
        })?.source;
    },

    list(roots: string[]): Listed[] {
      const groups = new Map<string, Listed>();
      for (const mark of standing(all.all())) {
        const path = groupOf(mark, roots);
        const group = groups.get(path) ?? { id: path, path, files: 0, lines: [], source: mark.source, at: mark.at };
        if (mark.line) group.lines.push(mark.line);
        else group.files++;
        groups.set(path, group);
      }
      return [...groups.values()];
    },

    keep: db.transaction((ids: string[]) => {
      for (const { path } of ids.flatMap(under)) remove.run(path);
      onChange();
    }),
  };
}
