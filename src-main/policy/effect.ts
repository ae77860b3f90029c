/** What a command asks for beyond the sandbox's usual reach. */
export interface Needs {
  /** `name`, `name:port`, or `registries` for the package registries. */
  hosts: string[];
  folders: { path: string; write: boolean }[];
  /** To run outside the sandbox. */
  elevated: boolean;
  /** Named secrets that it refers to. */
  secrets: string[];
  /** What a one-time code is for. */
  code?: string | undefined;
}

export interface CommandEffect extends Needs {
  kind: 'command';
  command: string;
  cwd: string;
  env: Record<string, string>;
}

/** What a tool call would do, which is all that the policy judges. Paths are real: links are already followed. */
export type Effect =
  | { kind: 'none' }
  /** A file, or a folder and everything in it. */
  | { kind: 'read'; path: string }
  /** `content` gives the file's whole new text, and is asked only if the policy must see it. */
  | { kind: 'write'; path: string; preview: string; content(): Promise<string> }
  /** In these two, a link itself is moved or deleted, so the last part of `path` is not followed. */
  | { kind: 'delete'; path: string }
  | { kind: 'move'; path: string; to: string }
  | { kind: 'fetch'; url: string }
  /** A connection that is about to be made to a loopback, private or link-local address. */
  | { kind: 'private-address'; host: string; port: number }
  | { kind: 'search'; query: string }
  | CommandEffect
  /** Text typed into a running command. */
  | { kind: 'input'; command: string; text: string; confined: boolean }
  | { kind: 'other'; summary: string };

/** The command, path or address that an effect is about. */
export function subjectOf(effect: Effect): string {
  if (effect.kind === 'move') return `${effect.path} → ${effect.to}`;
  if (effect.kind === 'private-address') return `${effect.host}:${effect.port}`;
  if (effect.kind === 'input') return effect.text;
  if (effect.kind === 'none') return '';
  return 'path' in effect
    ? effect.path
    : 'url' in effect
      ? effect.url
      : 'query' in effect
        ? effect.query
        : 'command' in effect
          ? effect.command
          : effect.summary;
}

/** The paths that a file tool would change. */
export const changedBy = (effect: Effect) =>
  effect.kind === 'move'
    ? [effect.path, effect.to]
    : effect.kind === 'write' || effect.kind === 'delete'
      ? [effect.path]
      : [];
