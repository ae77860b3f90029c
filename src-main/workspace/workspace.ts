import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../protocol/frames.ts';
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

export type Workspace = ReturnType<typeof openWorkspace>;

export interface WorkspaceOptions {
  /** Asked on each use, since the setting can change. */
  folder(): string;
  templates: string;
  /** Judges a file by where it really is: a link must not pull a protected file into the prompt. */
  isProtected(realPath: string): boolean;
  report(problems: Problem[]): void;
}

export function openWorkspace({ folder, templates, isProtected, report }: WorkspaceOptions) {
  const cache = new Map<string, { fingerprint: string; text: string }>();
  let ready: { setting: string; real: string } | undefined;

  /** The workspace's real path. A new one is made and filled from the templates. */
  function root(): string {
    const setting = folder();
    if (ready?.setting === setting && existsSync(ready.real)) return ready.real;
    mkdirSync(setting, { recursive: true, mode: 0o700 });
    const real = realpathSync.native(setting);
    // Once any of them is there, a missing one was deleted on purpose.
    if (standingFiles(real).every(({ path }) => !existsSync(path))) {
      for (const name of Object.keys(STANDING_FILES))
        writeFileSync(join(real, name), readFileSync(join(templates, name)));
    }
    ready = { setting, real };
    return real;
  }

  function read(path: string, name: string): string {
    const now = fingerprint(path);
    if (!now) return '';
    const known = cache.get(path);
    if (known?.fingerprint === now) return known.text;
    if (isProtected(realpathSync.native(path))) throw new Error(`${name} links to a protected file.`);
    if (statSync(path).size > LIMITS.editorBytes) throw new Error(`${name} is over 2 MB.`);
    // Comments are hints for the owner, and cost no tokens.
    const text = withUnixNewlines(decodeText(readFileSync(path), name))
      .replace(/^<!--[\s\S]*?-->\n*/gm, '')
      .trim();
    cache.set(path, { fingerprint: now, text });
    return text;
  }

  return {
    root,

    /** What the model is told, by file name: the standing files, and the notes of the given days. */
    forPrompt(days: string[], maxChars: number): Map<string, string> {
      const base = root();
      const standing = standingFiles(base).filter(({ name }) => name !== 'HEARTBEAT.md');
      const notes = days.map((day) => ({ name: `memory/${day}.md`, path: join(base, 'memory', `${day}.md`) }));
      const sections = new Map<string, string>();
      const problems: Problem[] = [];
      for (const { name, path } of [...standing, ...notes]) {
        try {
          const text = read(path, name);
          const tooLong = text.length > maxChars;
          if (text)
            sections.set(
              name,
              tooLong ? `${text.slice(0, maxChars).toWellFormed()}\n[Cut here. Read the file for the rest.]` : text,
            );
          if (tooLong)
            problems.push({
              message: `${name} is long, so the assistant is given only its first ${maxChars.toLocaleString('en')} characters unasked.`,
            });
        } catch (error) {
          problems.push({ message: `${messageOf(error)} The assistant is working without it.` });
        }
      }
      report(problems);
      return sections;
    },

    /** The assistant ends the interview by emptying its file, which takes no command and so no approval. */
    endInterview(): void {
      const path = join(root(), 'BOOTSTRAP.md');
      const size = statSync(path, { throwIfNoEntry: false })?.size;
      if (size !== undefined && size < 10 && readFileSync(path, 'utf8').trim() === '') rmSync(path);
    },

    list(): WorkspaceFile[] {
      const base = root();
      const notes = join(base, 'memory');
      const noteNames = existsSync(notes) ? readdirSync(notes).filter((name) => /\.md$/i.test(name)) : [];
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

/** Finds each in any letter case, as `soul.md`. */
function standingFiles(root: string): WorkspaceFile[] {
  const present = readdirSync(root);
  return Object.entries(STANDING_FILES).map(([name, purpose]) => {
    const found = present.includes(name) ? name : present.find((other) => other.toLowerCase() === name.toLowerCase());
    return { name, purpose, path: join(root, found ?? name), kind: 'standing' };
  });
}
