import type { AssistantMessage, ImageContent, TextContent, ToolResultMessage } from '../models/types.ts';
import type { ApprovalOutcome, Block } from '../protocol/shapes.ts';

/** The length and hash of each section as the model last saw it. */
export type Seen = Record<string, [length: number, hash: string]>;

export interface UserBody {
  type: 'message';
  /** The owner's own text, then any images. */
  message: { role: 'user'; content: [TextContent, ...ImageContent[]]; timestamp: number };
  /** Every attachment is saved. `image` marks one that is in the content too. */
  files?: { fileName: string; path: string; image?: boolean }[];
  /** What the model reads before the text: the time, and any framing. */
  lead: string;
  /** Sections that had changed, and what the model has seen since. */
  changes?: { text: string; seen: Seen };
  /** It joined a turn that was already running. */
  steering?: true;
}

export interface AssistantBody {
  type: 'message';
  message: AssistantMessage;
}

export interface ToolBody {
  type: 'message';
  message: ToolResultMessage;
  approval?: ApprovalOutcome | undefined;
}

/** What requests leave out of the history. */
export interface Cuts {
  /** The window that the first two cuts were made for. */
  window?: number | undefined;
  /** Earlier entries are left out. */
  firstKeptId?: string | undefined;
  /** Up to this entry, long tool calls and results are shortened, and images left out. */
  prunedThroughId?: string | undefined;
  /** Up to these entries, what the provider refused is left out. */
  thinkingRefusedThroughId?: string | undefined;
  imagesRefusedThroughId?: string | undefined;
}

/** Fixes how every later request starts. A chat has one, and another each time that it outgrows the window. */
export interface PromptBody extends Cuts {
  type: 'prompt';
  system: string;
  seen: Seen;
}

/** For the owner alone. */
export interface NoticeBody {
  type: 'notice';
  level: 'info' | 'error';
  text: string;
  /** Something for the owner to act on. */
  card?: Extract<Block, { type: 'changes' | 'proposal' }>;
}

/** A `rewind` only moves the live branch back to its parent. A `stop` marks a turn that the owner ended. */
export interface MarkBody {
  type: 'rewind' | 'stop';
}

export type Body = UserBody | AssistantBody | ToolBody | PromptBody | NoticeBody | MarkBody;
export type Stored<B extends Body> = B & { id: string; parentId: string | null; timestamp: number };
export type Entry = Stored<Body>;

export interface Transcript {
  sessionId: string;
  /** The live branch, oldest first. */
  entries: readonly Entry[];
  positionOf(id: string): number | undefined;
  /** On disk when it returns. With a `parentId`, the entries after that one leave the live branch. */
  append(body: Body, place?: { id?: string; parentId?: string | null }): void;
}

export const isUser = (entry: Entry): entry is Stored<UserBody> =>
  entry.type === 'message' && entry.message.role === 'user';
export const isAssistant = (entry: Entry): entry is Stored<AssistantBody> =>
  entry.type === 'message' && entry.message.role === 'assistant';
export const isToolResult = (entry: Entry): entry is Stored<ToolBody> =>
  entry.type === 'message' && entry.message.role === 'toolResult';
export const isPrompt = (entry: Entry): entry is Stored<PromptBody> => entry.type === 'prompt';

/** Everything that the owner has typed in a chat. */
export const ownerWordsIn = (entries: readonly Entry[]) =>
  entries.filter(isUser).map(({ message }) => message.content[0].text);

export const callsIn = ({ content }: AssistantMessage) => content.filter((block) => block.type === 'toolCall');

/** Transcripts can be edited by hand, and one bad line must not stop a chat. */
export function isEntry(value: unknown): value is Entry {
  const entry = value as Entry | null | undefined;
  if (typeof entry?.id !== 'string') return false;
  if (entry.type === 'prompt') return typeof entry.system === 'string' && Boolean(entry.seen);
  if (entry.type === 'notice') return typeof entry.text === 'string';
  if (entry.type !== 'message') return entry.type === 'rewind' || entry.type === 'stop';
  if (!Array.isArray(entry.message?.content) || !entry.message.content.every((block) => block?.type)) return false;
  if (isUser(entry)) return typeof entry.message.content[0]?.text === 'string' && typeof entry.lead === 'string';
  return isAssistant(entry) ? Boolean(entry.message.usage?.cost) : isToolResult(entry);
}
