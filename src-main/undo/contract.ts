import type { Diff, FileVersion, TurnChanges } from '../protocol/safety.ts';

export interface FileChange {
  path: string;
  kind: 'added' | 'changed' | 'deleted';
  /** Its content before this change, if it had any and that was kept. */
  before(): Promise<Buffer | undefined>;
}

/** Remembers what each turn did to files, so that it can be shown and taken back. Paths are real. */
export interface Journal {
  /**
   * Runs a file tool's action on these files or folders. Throws first if what it would destroy is too large to keep;
   * an action that only `moves` destroys nothing. The journal waits for the action, which therefore must not call it.
   */
  track<T>(turnId: string, paths: string[], action: () => Promise<T>, options?: { moves: boolean }): Promise<T>;
  /** Takes the turn's snapshot of each folder that it has none of yet. `afterCommand` must follow. */
  beforeCommand(turnId: string, folders: string[]): Promise<void>;
  /** Records, and returns, the files and links that have changed in those folders since the turn last looked. */
  afterCommand(turnId: string, folders: string[]): Promise<FileChange[]>;
  /** False for a folder too large to keep. It stops counting at the limit, and after `beforeCommand` need not count. */
  canCover(folder: string): Promise<boolean>;
  /** The dependency and cache folders that the snapshots have come across, and do not look into. */
  dependencyFolders(): string[];
  /** Whether the turn left any file different. Costs nothing for a turn that touched none. */
  hasChanges(turnId: string): boolean;

  changes(turnId: string): Promise<TurnChanges>;
  diff(turnId: string, path: string): Promise<Diff>;
  /**
   * If a file has been edited since, nothing is changed and it is returned in `conflicts`, unless `later` says what
   * to do with such files.
   */
  undo(turnId: string, later?: 'overwrite' | 'keep'): Promise<{ conflicts: string[] }>;

  /** Keeps the file as it is now in its history, as the owner's. The editor calls it before and after a save. */
  keepVersion(path: string): Promise<void>;
  /** Newest first. */
  history(path: string): Promise<FileVersion[]>;
  version(path: string, id: string): Promise<string>;
  close(): Promise<void>;
}
