import { writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { watch } from 'chokidar';
import { messageOf, Refusal } from '../protocol/frames.ts';
import { createQueue, fingerprint, writeAtomically } from '../store/files.ts';
import type { Change } from './edit.ts';
import { type ParsedConfig, parseConfig, readConfigText } from './parse.ts';
import type { Env } from './paths.ts';

export type LiveConfig = ReturnType<typeof openConfig>;

/** The settings as they are now. While the file cannot be parsed, the last good ones stay in force. */
export function openConfig(path: string, env: Env, onChange: () => void) {
  const inOrder = createQueue();
  let parsed: ParsedConfig = parseConfig('', env);
  let seen: string | undefined;

  // Kept on disk, so that a missing comma does not cost the port, the token and the model at the next start.
  const lastGoodPath = `${path}.last-good`;
  function remember(text: string): void {
    try {
      writeFileSync(lastGoodPath, text, { mode: 0o600 });
    } catch {
      // On a full disk the settings still hold for this run.
    }
  }

  function lastGood(): ParsedConfig {
    try {
      const text = readConfigText(lastGoodPath);
      return text ? parseConfig(text, env) : parsed;
    } catch {
      return parsed;
    }
  }

  function load(): void {
    try {
      seen = fingerprint(path);
      const text = readConfigText(path);
      parsed = parseConfig(text, env);
      remember(text);
    } catch (error) {
      parsed = { ...lastGood(), problems: [{ message: messageOf(error) }] };
    }
  }

  function reload(): void {
    load();
    onChange();
  }

  load();
  let settling: NodeJS.Timeout | undefined;
  // Editors empty a file before they fill it, so wait for the writes to stop.
  function reloadIfChanged(): void {
    clearTimeout(settling);
    settling = setTimeout(() => fingerprint(path) !== seen && reload(), 80);
  }
  const folder = dirname(path);
  const watcher = watch(folder, { depth: 0, ignored: (found) => ![folder, path].includes(resolve(found)) });
  watcher.on('all', reloadIfChanged).on('error', () => {});

  return {
    path,
    get current() {
      return parsed.config;
    },
    get problems() {
      return parsed.problems;
    },
    get brokenProviders() {
      return parsed.brokenProviders;
    },
    reload,

    /** Refuses a change that would add a mistake, and leaves the file as it was. */
    update: (changes: Change[]) =>
      inOrder(async () => {
        const { editConfigText } = await import('./edit.ts');
        let after: string;
        try {
          const before = readConfigText(path);
          const known = new Set(parseConfig(before, env).problems.map(({ message }) => message));
          after = editConfigText(before, changes);
          const added = parseConfig(after, env).problems.find(({ message }) => !known.has(message));
          if (added)
            throw new Error(added.message.replace(/ ((It|The whole list) is ignored|The provider \S+ is off).*$/, ''));
        } catch (error) {
          throw new Refusal(`Not saved. ${messageOf(error)}`);
        }
        await writeAtomically(path, after, 0o600);
        reload();
      }),

    async close(): Promise<void> {
      await watcher.close();
      clearTimeout(settling);
    },
  };
}
