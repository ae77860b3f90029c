import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { messageOf, Refusal } from '../protocol/frames.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Problem, WorkspaceFile } from '../protocol/shapes.ts';
import { decodeText, fingerprint, withUnixNewlines } from '../store/files.ts';

/** The files that make the assistant who it is, in the order that it reads them. */
const STANDING_FILES = {
  'AGENTS.md': 'How it works',
  'SOUL.md': 'Its character and tone',
  'IDENTITY.md': 'Its name',
  'USER.md': 'Who you are',
  'TOOLS.md': 'Notes on your set-up',
  'MEMORY.md': 'What it should always know',
  'HEARTBEAT.md': 'What to check now and then',
  'BOOTSTRAP.md': 'The first interview',
};

export const isStandingName = (name: string) =>
  Object.keys(STANDING_FILES).some((each) => each.toLowerCase() === name.toLowerCase());

export type Workspace = ReturnType<typeof openWorkspace>;

export interface WorkspaceOptions {
  /** Asked on each use, since the setting can change. */
  folder(): string;
  templates: string;
  /** Judges a file by where it really is: a link must not pull a protected file into the prompt. */
  isProtected(realPath: string): boolean;
  /** What a chat may be given of a note unasked. A command can plant a link, so it is given the real path. */
  trustedPart(realPath: string, text: string): string;
  /** Hides any key that was typed into a file. */
  mask(text: string): string;
  report(source: string, problems: Problem[]): void;
}

export function openWorkspace({ folder, templates, isProtected, trustedPart, mask, report }: WorkspaceOptions) {
  let frozen: Map<string, () => string> | undefined;
  const cache = new Map<string, { fingerprint: string; text: string }>();
  let ready: { setting: string; real: string } | undefined;

  /** The workspace's real path. A new one is made and filled from the templates. */
  function root(): string {
    const setting = folder();
    if (ready?.setting === setting && existsSync(ready.real)) return ready.real;
    try {
      ready = { setting, real: prepare(setting, templates) };
      report('workspace', []);
      return ready.real;
    } catch (error) {
      const message = `The workspace ${setting} cannot be opened (${messageOf(error)}). Check agents.defaults.workspace.`;
      report('workspace', [{ key: 'agents.defaults.workspace', message }]);
      throw new Refusal(message, 'UNAVAILABLE');
    }
  }

  function read(path: string, name: string): string {
    const now = fingerprint(path);
    if (!now) return '';
    const known = cache.get(path);
    if (known?.fingerprint === now) return known.text;
    if (isProtected(realpathSync.native(path))) throw new Error(`${name} links to a protected file.`);
    if (statSync(path).size > LIMITS.editorBytes) throw new Error(`${name} is over 2 MB.`);
    const text = mask(withoutComments(withUnixNewlines(decodeText(readFileSync(path), name))).trim());
    cache.set(path, { fingerprint: now, text });
    return text;
  }

  const standingTexts = () => new Map(standingFiles(root()).map(({ name, path }) => [name, () => read(path, name)]));

  function readNote(path: string, name: string): string {
    if (!existsSync(path)) return '';
    const real = realpathSync.native(path);
    const text = read(real, name);
    return realpathSync.native(real) === real ? trustedPart(real, text) : '';
  }

  return {
    root,

    /** In any letter case, since that is how they are looked for. */
    presentStandingFiles: () =>
      readdirSync(root())
        .filter(isStandingName)
        .map((name) => join(root(), name)),

    /** Until `thaw`, the prompt has the standing files as they are now. */
    freeze(): void {
      const settled = (text: () => string) => {
        try {
          const value = text();
          return () => value;
        } catch (error) {
          return () => {
            throw error;
          };
        }
      };
      frozen = new Map([...standingTexts()].map(([name, text]) => [name, settled(text)]));
    },
    thaw(): void {
      frozen = undefined;
    },

    /** A folder that Limpet itself writes to, so it must not be a link that a command planted. */
    ownFolder(name: string, inner: string): string {
      const paths = [join(root(), name), join(root(), name, inner)];
      const odd = paths.find((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false);
      if (odd) throw new Refusal(`${odd} is in the way: it must be an ordinary folder. Move it, and try again.`);
      return join(root(), name, inner);
    },

    /** Opens it now, so that a wrong setting is reported before the first message. */
    check(): void {
      try {
        root();
      } catch {
        // It has been reported.
      }
    },

    /** What the model is told, by file name: the standing files, and the notes of the given days. */
    forPrompt(days: string[], maxChars: number): Map<string, string> {
      const base = root();
      const standing = [...(frozen ?? standingTexts())].filter(([name]) => name !== 'HEARTBEAT.md');
      const notes = days
        .map((day) => `memory/${day}.md`)
        .map((name) => [name, () => readNote(join(base, name), name)] as const);
      const sections = new Map<string, string>();
      const problems: Problem[] = [];
      for (const [name, textOf] of [...standing, ...notes]) {
        try {
          const text = textOf();
          if (text) sections.set(name, shorten(text, name, maxChars));
          const share = () => `${maxChars.toLocaleString('en')} of its characters`;
          if (text.length > maxChars)
            problems.push({ message: `${name} is long, so the assistant is given only ${share()} unasked.` });
        } catch (error) {
          problems.push({ message: `${messageOf(error)} The assistant is working without it.` });
        }
      }
      report('workspace files', problems);
      return sections;
    },

    /** The assistant ends the interview by emptying its file, which takes no command and so no approval. */
    endInterview(): void {
      const path = join(root(), 'BOOTSTRAP.md');
      const info = lstatSync(path, { throwIfNoEntry: false });
      if (!frozen && info?.isFile() && info.size < 10 && readFileSync(path, 'utf8').trim() === '') rmSync(path);
    },

    list(): WorkspaceFile[] {
      const base = root();
      const notes = join(base, 'memory');
      const noteNames = statSync(notes, { throwIfNoEntry: false })?.isDirectory()
        ? readdirSync(notes).filter((name) => /\.md$/i.test(name))
        : [];
      return [
        ...standingFiles(base).filter(({ name, path }) => name !== 'BOOTSTRAP.md' || existsSync(path)),
        ...noteNames
          .sort()
          .reverse()
          .map((name) => ({ name, path: join(notes, name), kind: 'note' as const })),
      ];
    },
  };
}

function prepare(folder: string, templates: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const real = realpathSync.native(folder);
  // Once any of them is there, a missing one was deleted on purpose.
  if (standingFiles(real).every(({ path }) => !existsSync(path))) {
    for (const name of Object.keys(STANDING_FILES))
      writeFileSync(join(real, name), readFileSync(join(templates, name)));
  }
  return real;
}

/** Comments are hints for the owner, and cost no tokens. One that is never closed is text. */
const withoutComments = (text: string) =>
  text.replace(/^<!--[\s\S]*?(-->\n*|(?![\s\S]))/gm, (whole, end) => (end ? '' : whole));

/** A day's notes keep their newest lines, and other files their first. */
function shorten(text: string, name: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const note = '[Cut here. Read the file for the rest.]';
  return (
    name.startsWith('memory/') ? `${note}\n${text.slice(-maxChars)}` : `${text.slice(0, maxChars)}\n${note}`
  ).toWellFormed();
}

/** Finds each in any letter case, as `soul.md`. */
function standingFiles(root: string): WorkspaceFile[] {
  const present = readdirSync(root);
  return Object.entries(STANDING_FILES).map(([name, purpose]) => {
    const found = present.includes(name) ? name : present.find((other) => other.toLowerCase() === name.toLowerCase());
    return { name, purpose, path: join(root, found ?? name), kind: 'standing' };
  });
}
