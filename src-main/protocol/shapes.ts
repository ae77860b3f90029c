import { z } from 'zod';
import { SandboxStatus } from './safety.ts';

export const ThinkingLevel = z.enum(['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']);
export type ThinkingLevel = z.infer<typeof ThinkingLevel>;

export const Decision = z.enum(['allow-once', 'allow-always', 'allow-task', 'deny']);
export type Decision = z.infer<typeof Decision>;

/** How a question ended: the owner's answer, or why there was none. */
export const ApprovalOutcome = z.enum([...Decision.options, 'expired', 'nobody-to-ask', 'cancelled']);
export type ApprovalOutcome = z.infer<typeof ApprovalOutcome>;

export const Attachment = z.object({
  fileName: z.string().max(255).default('attachment'),
  mimeType: z.string().max(255).default('application/octet-stream'),
  /** Base64. */
  content: z.string(),
});
export type Attachment = z.infer<typeof Attachment>;

export const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('thinking'), thinking: z.string() }),
  z.object({
    type: z.literal('toolCall'),
    id: z.string(),
    name: z.string(),
    arguments: z.record(z.string(), z.unknown()),
  }),
  /** Its bytes come from `chat.image`, so that history stays small. */
  z.object({ type: z.literal('image'), index: z.number() }),
  z.object({ type: z.literal('file'), fileName: z.string(), path: z.string() }),
  /** In a `system` message at the end of a turn that changed files: see `changes.get`. */
  z.object({ type: z.literal('changes'), turnId: z.string() }),
  /** In a `system` message: see `proposals.list`, which has it until it is answered. */
  z.object({ type: z.literal('proposal'), id: z.number(), path: z.string() }),
]);
export type Block = z.infer<typeof Block>;

const stored = { id: z.string(), timestamp: z.number(), content: z.array(Block) };

export const ChatMessage = z.discriminatedUnion('role', [
  /** Its id is the `idempotencyKey` that it was sent with. */
  z.object({ ...stored, role: z.literal('user') }),
  z.object({
    ...stored,
    role: z.literal('assistant'),
    model: z.string(),
    cost: z.number(),
    tokens: z.number(),
    stopReason: z.enum(['stop', 'toolUse', 'length', 'aborted']),
  }),
  z.object({
    ...stored,
    role: z.literal('toolResult'),
    toolCallId: z.string(),
    isError: z.boolean(),
    /** Present when the owner was asked about the call. */
    approval: ApprovalOutcome.optional(),
  }),
  /** A line from Limpet itself, in Markdown, which the model never sees. An `error` ends a turn that can be retried. */
  z.object({ ...stored, role: z.literal('system'), level: z.enum(['info', 'error']) }),
]);
export type ChatMessage = z.infer<typeof ChatMessage>;

/** The reply being written, whole so far. */
export const Draft = z.object({ role: z.literal('assistant'), content: z.array(Block), timestamp: z.number() });
export type Draft = z.infer<typeof Draft>;

export const Session = z.object({
  key: z.string(),
  /** Changes when `/new` starts the chat afresh. */
  sessionId: z.string(),
  title: z.string(),
  updatedAt: z.number(),
  /** This chat's own choices; null follows the defaults in `status`. */
  model: z.string().nullable(),
  thinkingLevel: ThinkingLevel.nullable(),
  /** Tokens in the latest request and reply, and the window of the model that gave it (0 before the first). */
  contextTokens: z.number(),
  contextWindow: z.number(),
  /** US dollars; 0 when the model has no known price. */
  cost: z.number(),
  totalTokens: z.number(),
  /** What first brought outside text into this chat, such as "example.com". From then on it asks more. */
  exposedBy: z.string().nullable(),
  running: z.boolean(),
  /** Why a running turn is waiting, such as a retry. */
  activity: z.string().nullable(),
  /** Messages that are stored but have not reached the model yet. */
  queued: z.array(z.object({ id: z.string(), text: z.string() })),
  /** In search results, the words around the match. */
  snippet: z.string().optional(),
});
export type Session = z.infer<typeof Session>;

export const ApprovalRequest = z.object({
  /** `code` asks for a one-time code, which goes in the answer's `code`. */
  kind: z.enum(['command', 'read', 'write', 'network', 'code', 'other']),
  /** The question, such as "Run this command?". */
  title: z.string(),
  /** Exactly what would run or be opened: the command line, or the file's real path. */
  command: z.string(),
  cwd: z.string().optional(),
  /** Anything else that the answer covers: extra variables, or the text to be written. */
  detail: z.string().optional(),
  /** What it would touch, in plain words, a line each. */
  touches: z.array(z.string()).optional(),
  /** True when "Allow once" lasts for the rest of this chat, as it does for a host or a site. */
  forChat: z.boolean().optional(),
  /** What `allow-task` would allow, in plain words. On offer only where there is no sandbox. */
  task: z.string().optional(),
  /** What "Always" would allow, in plain words. Absent when it is not on offer. */
  always: z.string().optional(),
  sessionKey: z.string(),
  toolCallId: z.string().optional(),
});
export type ApprovalRequest = z.infer<typeof ApprovalRequest>;

export const Approval = z.object({
  id: z.string(),
  request: ApprovalRequest,
  createdAtMs: z.number(),
  expiresAtMs: z.number(),
});
export type Approval = z.infer<typeof Approval>;

export const Rule = z.object({ id: z.number(), description: z.string(), createdAt: z.number() });
export type Rule = z.infer<typeof Rule>;

/** Something wrong that the owner can mend. `key` is the setting at fault, if there is one. */
export const Problem = z.object({ message: z.string(), key: z.string().optional() });
export type Problem = z.infer<typeof Problem>;

export const Status = z.object({
  version: z.string(),
  state: z.enum(['idle', 'working', 'needs-you', 'offline']),
  /** The default model as `provider/model`; null until one is chosen. */
  model: z.string().nullable(),
  thinkingLevel: ThinkingLevel,
  todayCost: z.number(),
  /** Null until the sandbox has been tried. */
  sandbox: SandboxStatus.nullable(),
  /** How many proposals wait for the owner. */
  proposals: z.number(),
  problems: z.array(Problem),
});
export type Status = z.infer<typeof Status>;

export const ModelChoice = z.object({
  /** `provider/model`. */
  id: z.string(),
  name: z.string(),
  providerName: z.string(),
  contextWindow: z.number(),
  /** Only `off` for a model that cannot think. */
  thinkingLevels: z.array(ThinkingLevel),
});
export type ModelChoice = z.infer<typeof ModelChoice>;

/** Where a provider's key is. `file` is not encrypted, and the owner must be told so. */
export const KeyStorage = z.enum(['keychain', 'file', 'config', 'none']);
export type KeyStorage = z.infer<typeof KeyStorage>;

const Need = z.enum(['required', 'optional', 'none']);

export const ProviderOffer = z.object({
  id: z.string(),
  name: z.string(),
  /** Which fields its form has. */
  apiKey: Need,
  baseUrl: Need,
  model: Need,
  /** Placeholders for those fields. */
  exampleUrl: z.string().optional(),
  defaultModel: z.string().optional(),
  /** Where to get a key. */
  keyUrl: z.string().optional(),
  /** The label of its sign-in button, if it has one. */
  signIn: z.string().optional(),
  /** Set when it can be connected with no input, such as "Found ANTHROPIC_API_KEY". */
  found: z.string().optional(),
  /** The models of a running local server. */
  models: z.array(z.string()).optional(),
  /** Set once it is connected. */
  connected: KeyStorage.optional(),
});
export type ProviderOffer = z.infer<typeof ProviderOffer>;

export const SettingValue = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);
export type SettingValue = z.infer<typeof SettingValue>;

/** One field of the settings form, derived from the config's schema. */
export const Setting = z.object({
  key: z.string(),
  group: z.string(),
  title: z.string(),
  description: z.string(),
  /** `model` and `models` hold ids from `models.list`. */
  control: z.enum(['switch', 'number', 'text', 'choice', 'model', 'models']),
  options: z.array(z.string()).optional(),
  value: SettingValue.optional(),
});
export type Setting = z.infer<typeof Setting>;

export const WorkspaceFile = z.object({
  path: z.string(),
  name: z.string(),
  kind: z.enum(['standing', 'note']),
  /** What a standing file is for, in a few words. */
  purpose: z.string().optional(),
});
export type WorkspaceFile = z.infer<typeof WorkspaceFile>;

/** A file that does not exist has empty content and a null version. */
export const FileContent = z.object({ content: z.string(), version: z.string().nullable(), readOnly: z.boolean() });
export type FileContent = z.infer<typeof FileContent>;

export const Skill = z.object({
  name: z.string(),
  description: z.string(),
  filePath: z.string(),
  source: z.enum(['workspace', 'shared', 'bundled']),
  eligible: z.boolean(),
  error: z.string().optional(),
});
export type Skill = z.infer<typeof Skill>;
