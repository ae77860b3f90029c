import { z } from 'zod';

export const SandboxStatus = z.object({
  backend: z.enum(['bubblewrap', 'seatbelt', 'docker', 'podman', 'none']),
  /** With `none`: why, and what would mend it. */
  reason: z.string().optional(),
});
export type SandboxStatus = z.infer<typeof SandboxStatus>;

/** What one turn did to files. */
export const TurnChanges = z.object({
  /** The first 500. */
  files: z.array(z.object({ path: z.string(), kind: z.enum(['added', 'changed', 'deleted']), undoable: z.boolean() })),
  count: z.number(),
  /** Folders that its commands could change, and that are too large to keep. */
  uncovered: z.array(z.string()),
  state: z.enum(['done', 'undone', 'expired']),
});
export type TurnChanges = z.infer<typeof TurnChanges>;

/** Null for a side that does not exist. With `binary`, or past 2 MB, both are null. */
export const Diff = z.object({ before: z.string().nullable(), after: z.string().nullable(), binary: z.boolean() });
export type Diff = z.infer<typeof Diff>;

export const FileVersion = z.object({
  id: z.string(),
  at: z.number(),
  by: z.enum(['assistant', 'owner']),
  bytes: z.number(),
});
export type FileVersion = z.infer<typeof FileVersion>;

/** A change to standing instructions that waits for the owner. `after` is null for a deletion. */
export const Proposal = z.object({
  id: z.number(),
  path: z.string(),
  sessionKey: z.string(),
  createdAt: z.number(),
  /** Why it was not simply made, in plain words. */
  reason: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
});
export type Proposal = z.infer<typeof Proposal>;

/** Files, or lines of a daily note, that a chat wrote after it had read outside text. */
export const OutsideText = z.object({
  id: z.string(),
  /** A note, or the folder or file that holds `files` of them. */
  path: z.string(),
  files: z.number(),
  lines: z.array(z.string()),
  /** What that chat had read, such as "example.com". */
  source: z.string(),
  at: z.number(),
});
export type OutsideText = z.infer<typeof OutsideText>;

/** One tool call in the audit trail. */
export const AuditEntry = z.object({
  id: z.number(),
  at: z.number(),
  sessionKey: z.string(),
  chatTitle: z.string(),
  tool: z.string(),
  /** The command, path or address. */
  subject: z.string(),
  decision: z.enum(['allowed', 'approved', 'proposed', 'refused']),
  reason: z.string(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

const spent = { tokens: z.number(), cost: z.number() };

export const Spending = z.object({
  /** Oldest first, a row for every local day. `unpricedTokens` are those of remote models with no known price. */
  days: z.array(z.object({ day: z.string(), ...spent, unpricedTokens: z.number() })),
  /** The costliest first. */
  chats: z.array(z.object({ sessionKey: z.string().nullable(), title: z.string(), ...spent })),
  models: z.array(z.object({ model: z.string(), ...spent })),
  /** 0 is no cap. */
  dailyLimit: z.number(),
  dailyUnpricedTokens: z.number(),
});
export type Spending = z.infer<typeof Spending>;

export const SecretName = z
  .string()
  .regex(/^[A-Z][A-Z0-9_]{1,63}$/, 'use capitals, digits and underscores, such as GITHUB_TOKEN');

/** Never its value. `hosts` are where it may be sent without asking. */
export const NamedSecret = z.object({
  name: z.string(),
  hosts: z.array(z.string()),
  storage: z.enum(['keychain', 'file']),
});
export type NamedSecret = z.infer<typeof NamedSecret>;

/** Something in a workspace file that looks like a key. `preview` is its line, with the key masked. */
export const FoundCredential = z.object({
  id: z.string(),
  path: z.string(),
  line: z.number(),
  preview: z.string(),
  suggestedName: z.string(),
});
export type FoundCredential = z.infer<typeof FoundCredential>;

export const Finding = z.object({ severity: z.enum(['high', 'medium', 'low']), message: z.string(), fix: z.string() });
export type Finding = z.infer<typeof Finding>;
