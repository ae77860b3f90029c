import type { Env } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';
import type { NamedSecret } from '../protocol/safety.ts';
import type { ApprovalRequest } from '../protocol/shapes.ts';
import { isInside } from '../store/files.ts';
import type { Places } from './places.ts';
import type { Rule } from './rules.ts';
import type { Script } from './script.ts';

/** Everything that a decision may depend on, besides the effect. */
export interface Circumstances {
  places: Places;
  /** The saved rules, and this chat's. */
  rules: Rule[];
  settings: Config['tools'];
  env: Env;
  /** Outside text has entered the chat. */
  exposed: boolean;
  ownerWords(): string[];
  /** Whether the address was in a search result or a fetched page. */
  hasSeen(url: string): boolean;
  isOutsideText(path: string): boolean;
  isOwnPort(port: number): boolean;
  secrets(): NamedSecret[];
  hasSandbox(): Promise<boolean>;
  /** Whether a command in the sandbox is running, and so could change a file between our look and its use. */
  isSandboxBusy(): boolean;
  canUndo(folder: string): Promise<boolean>;
  parse(command: string): Promise<Script | undefined>;
}

export type Question = Pick<ApprovalRequest, 'kind' | 'title' | 'command' | 'cwd' | 'detail' | 'touches'>;

export type Verdict =
  /** `restsOnFiles`: it was allowed for what some files and links are now, so they must stay so while it runs. */
  | { answer: 'allow'; reason: string; restsOnFiles?: boolean }
  | { answer: 'deny'; reason: string }
  /** `content` is the text that the file would have, or null to delete it. */
  | { answer: 'propose'; path: string; content: string | null }
  /** `always` is what "Always" saves, `forChat` what any yes grants this chat, and `task` the wider offer. */
  | { answer: 'ask'; question: Question; always?: Rule[] | undefined; forChat?: Rule[]; task?: Rule | undefined };

export const allow = (reason: string): Verdict => ({ answer: 'allow', reason });
export const deny = (reason: string): Verdict => ({ answer: 'deny', reason });

const isGranted = (path: string, rules: Rule[], write: boolean) =>
  rules.some((rule) => rule.kind === 'path' && (rule.write || !write) && isInside(rule.path, path));

export const mayRead = (path: string, { places, rules }: Pick<Circumstances, 'places' | 'rules'>) =>
  !places.isProtected(path) && (places.inWorkspace(path) || places.inSkills(path) || isGranted(path, rules, false));

export const mayChange = (path: string, { places, rules }: Circumstances) =>
  !places.isProtected(path) && (places.inWorkspace(path) || isGranted(path, rules, true));

export const closed = (path: string) => deny(`${path} may hold keys or Limpet's own settings, and is closed to tools.`);

export const NO_UNDO = 'No undo for what commands change there: the folder is too large to keep.';
