import { z } from 'zod';
import { LIMITS } from './limits.ts';
import {
  AuditEntry,
  Diff,
  FileVersion,
  Finding,
  FoundCredential,
  NamedSecret,
  OutsideText,
  Proposal,
  SecretName,
  Spending,
  TurnChanges,
} from './safety.ts';
import {
  Approval,
  Attachment,
  ChatMessage,
  Decision,
  Draft,
  FileContent,
  KeyStorage,
  ModelChoice,
  ProviderOffer,
  Rule,
  Session,
  Setting,
  SettingValue,
  Skill,
  Status,
  ThinkingLevel,
  WorkspaceFile,
} from './shapes.ts';

export type Scope = 'operator.read' | 'operator.write' | 'operator.approvals' | 'operator.admin';

const scoped =
  (scope: Scope) =>
  <I extends z.ZodType, O extends z.ZodType>(input: I, output: O) => ({ scope, input, output });
const read = scoped('operator.read');
const write = scoped('operator.write');
const approve = scoped('operator.approvals');
const admin = scoped('operator.admin');

const name = z.string().min(1).max(512);
const path = z.string().min(1).max(4096);
const nothing = z.object({});
const done = z.object({ ok: z.literal(true) });
const message = z.object({
  message: z.string(),
  /** Sending the same key again starts nothing new. It is also the run's id. */
  idempotencyKey: name,
  thinking: ThinkingLevel.optional(),
  attachments: z.array(Attachment).max(LIMITS.attachments).optional(),
});
const started = z.object({ runId: z.string(), status: z.enum(['started', 'in_flight', 'ok']) });
const connected = z.object({ model: z.string(), keyStorage: KeyStorage, warning: z.string().optional() });

/** Every request that a client can make, over IPC or the WebSocket. */
export const methods = {
  health: read(
    nothing,
    z.object({ ok: z.boolean(), ts: z.number(), durationMs: z.number(), defaultAgentId: z.string() }),
  ),
  status: read(nothing, Status),

  /** A key that is new makes a new chat. `replaces` names an earlier user message to edit: the chat goes on from there. */
  'chat.send': write(message.extend({ sessionKey: name, replaces: name.optional() }), started),
  /** Answers the latest user message again. After an error or a stop, the turn goes on from where it ended. */
  'chat.retry': write(z.object({ sessionKey: name, idempotencyKey: name }), started),
  'chat.abort': write(
    z.object({ sessionKey: name, runId: name.optional() }),
    z.object({ ok: z.literal(true), aborted: z.boolean(), runIds: z.array(z.string()) }),
  ),
  /** The newest `limit` messages, or those just before the message `before`, oldest first. Empty for an unknown key. */
  'chat.history': read(
    z.object({ sessionKey: name, limit: z.int().min(1).max(1000).default(200), before: name.optional() }),
    z.object({
      sessionKey: z.string(),
      sessionId: z.string().optional(),
      session: Session.optional(),
      messages: z.array(ChatMessage),
      hasMore: z.boolean(),
      draft: Draft.optional(),
    }),
  ),
  'chat.image': read(
    z.object({ sessionKey: name, messageId: name, index: z.int() }),
    z.object({ mimeType: z.string(), data: z.string() }),
  ),
  'chat.commands': read(
    nothing,
    z.object({ commands: z.array(z.object({ name: z.string(), description: z.string() })) }),
  ),
  /** Answered twice: `accepted` at once, then this. */
  agent: write(
    message.extend({ sessionKey: name.default('main'), extraSystemPrompt: z.string().max(100_000).optional() }),
    z.object({
      runId: z.string(),
      status: z.enum(['ok', 'aborted']),
      summary: z.string(),
      result: z.object({ payloads: z.array(z.object({ text: z.string() })) }),
    }),
  ),

  /** Newest first. `search` looks in titles and messages. */
  'sessions.list': read(
    z.object({ limit: z.int().min(1).max(10_000).default(200), search: z.string().max(500).optional() }),
    z.object({ ts: z.number(), count: z.number(), sessions: z.array(Session) }),
  ),
  /** Works before a chat's first message too. */
  'sessions.patch': write(
    z.object({
      key: name,
      title: z.string().trim().min(1).max(200).optional(),
      model: name.nullable().optional(),
      thinkingLevel: ThinkingLevel.nullable().optional(),
    }),
    Session,
  ),
  'sessions.reset': write(z.object({ key: name }), Session),
  'sessions.delete': admin(z.object({ key: name }), done),

  'exec.approval.list': approve(nothing, z.array(Approval)),
  'exec.approval.resolve': approve(
    z.object({ id: name, decision: Decision, code: z.string().trim().max(200).optional() }),
    done,
  ),
  'rules.list': read(nothing, z.object({ rules: z.array(Rule) })),
  'rules.revoke': admin(z.object({ id: z.int() }), done),

  'proposals.list': read(nothing, z.object({ proposals: z.array(Proposal) })),
  /** If the file has changed since, accepting merges the two, or is refused where they clash. */
  'proposals.resolve': approve(z.object({ id: z.int(), accept: z.boolean() }), done),
  'outside.list': read(nothing, z.object({ items: z.array(OutsideText) })),
  /** The owner vouches for these: they no longer count as outside text. */
  'outside.keep': approve(z.object({ ids: z.array(path).max(1000) }), done),
  /** Newest first. `before` is an id, for the next page. */
  'audit.list': read(
    z.object({
      limit: z.int().min(1).max(500).default(100),
      before: z.int().optional(),
      onlyRefused: z.boolean().optional(),
    }),
    z.object({ entries: z.array(AuditEntry) }),
  ),
  'security.audit': admin(nothing, z.object({ findings: z.array(Finding) })),
  'usage.summary': read(z.object({ days: z.int().min(1).max(366).default(30) }), Spending),

  'changes.get': read(z.object({ turnId: name }), TurnChanges),
  'changes.diff': read(z.object({ turnId: name, path }), Diff),
  /** With `conflicts`, files edited since, nothing was changed: ask the owner, and send it again with `later`. */
  'changes.undo': admin(
    z.object({ turnId: name, later: z.enum(['overwrite', 'keep']).optional() }),
    z.object({ conflicts: z.array(z.string()) }),
  ),
  'files.history': read(z.object({ path }), z.object({ versions: z.array(FileVersion) })),
  'files.version': read(z.object({ path, id: name }), z.object({ content: z.string() })),

  'secrets.list': admin(nothing, z.object({ secrets: z.array(NamedSecret), found: z.array(FoundCredential) })),
  /** Without `value`, only the hosts of an existing secret change. */
  'secrets.set': admin(
    z.object({
      name: SecretName,
      value: z.string().trim().min(1).max(16_384).optional(),
      hosts: z.array(name).max(50),
    }),
    NamedSecret,
  ),
  'secrets.delete': admin(z.object({ name: SecretName }), done),
  /** Stores a found credential under a name, and leaves `$NAME` in its place in the file. */
  'secrets.move': admin(z.object({ id: name, name: SecretName, hosts: z.array(name).max(50) }), NamedSecret),

  /** The models of every connected provider. */
  'models.list': read(nothing, z.object({ models: z.array(ModelChoice) })),
  /** Looks for keys in the environment and for local servers, which takes up to two seconds. */
  'models.providers': admin(nothing, z.object({ providers: z.array(ProviderOffer) })),
  /** Makes one small request, and saves nothing unless it succeeds. The first model connected becomes the default. */
  'models.connect': admin(
    z.object({
      provider: z.string().regex(/^[a-z0-9][a-z0-9_-]{0,63}$/i),
      apiKey: z.string().trim().max(8192).optional(),
      baseUrl: z.string().trim().max(2048).optional(),
      model: z.string().trim().max(512).optional(),
    }),
    connected,
  ),
  /** Emits the event `models.signIn` with the page to open, and answers once the owner has signed in there. */
  'models.signIn': admin(z.object({ provider: name }), connected),
  'models.cancelSignIn': admin(nothing, done),
  'models.disconnect': admin(z.object({ provider: name }), done),

  'config.get': admin(nothing, z.object({ path: z.string(), settings: z.array(Setting) })),
  /** null restores the default. A wrong value is refused, with the reason. */
  'config.set': admin(z.object({ key: name, value: SettingValue.nullable() }), done),

  'files.list': read(nothing, z.object({ workspace: z.string(), files: z.array(WorkspaceFile) })),
  /** Takes a path from `files.list` or `skills.status`. From then on `files.changed` reports edits to it. */
  'files.read': read(z.object({ path }), FileContent),
  /** Saves only if the file is still at `version`. Either way `file` is what is now on disk. */
  'files.write': admin(
    z.object({ path, content: z.string().max(LIMITS.editorBytes), version: z.string().nullable() }),
    z.object({ saved: z.boolean(), file: FileContent }),
  ),
  'skills.status': read(nothing, z.object({ skills: z.array(Skill) })),
  'skills.create': admin(
    z.object({
      name: z
        .string()
        .max(64)
        .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, 'use lower-case letters, digits and hyphens'),
      description: z.string().trim().min(1).max(1024),
    }),
    z.object({ filePath: z.string() }),
  ),
};

export type Method = keyof typeof methods;
export type Params<M extends Method> = z.input<(typeof methods)[M]['input']>;
export type ParsedParams<M extends Method> = z.output<(typeof methods)[M]['input']>;
export type Result<M extends Method> = z.output<(typeof methods)[M]['output']>;
