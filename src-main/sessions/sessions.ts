import { isUser } from '../agent/entries.ts';
import type { Input } from '../agent/history.ts';
import type { TurnParts } from '../agent/turn.ts';
import type { LiveConfig } from '../config/live.ts';
import type { Providers } from '../models/providers.ts';
import type { Emit } from '../protocol/events.ts';
import { messageOf, Refusal } from '../protocol/frames.ts';
import { ONE_OFF_PREFIX } from '../protocol/keys.ts';
import { LIMITS } from '../protocol/limits.ts';
import { findCredentials } from '../secrets/credentials.ts';
import type { Database } from '../store/database.ts';
import type { Log } from '../store/log.ts';
import type { Commands } from '../tools/commands.ts';
import { type CommandTarget, parseCommand } from './chat-commands.ts';
import { type ChatsOptions, createChats } from './chats.ts';
import { openDirectory } from './directory.ts';
import { type Outcome, openInbox } from './inbox.ts';
import { createLanes, type RunOptions } from './lanes.ts';
import { reportProgress } from './progress.ts';
import { openTranscripts } from './transcripts.ts';

const MAX_WAITING = 100;

export interface SessionsOptions extends Pick<ChatsOptions, 'exposedBy' | 'forget'> {
  /** Marks a chat whose history of outside text is not known. */
  expose(sessionId: string, source: string): void;
  db: Database;
  /** Where the transcripts are. */
  folder: string;
  turnParts: TurnParts;
  config: LiveConfig;
  providers: Providers;
  commands: Commands;
  emit: Emit;
  log: Log;
  ready: Promise<void>;
  redact(text: string): string;
}

export interface Receipt {
  /** Anything but `started` means that the id has been sent before. */
  status: 'started' | 'in_flight' | 'ok';
  /** Never rejects. */
  outcome: Promise<Outcome>;
}

export type Sessions = ReturnType<typeof createSessions>;

/** The one way in for a message, whatever its source. */
export function createSessions(options: SessionsOptions) {
  const { db, folder, turnParts, config, providers, emit, log } = options;
  const directory = openDirectory(db);
  const inbox = openInbox(db);
  const transcripts = openTranscripts({ folder, directory, emit, log, isBusy: (key) => lanes.isBusy(key) });
  const lanes = createLanes({ ...options, directory, inbox, transcripts, onChange: (key) => chats.announce(key) });
  const chats = createChats({ ...options, directory, inbox, transcripts, lanes, workspace: turnParts.workspace });
  const inFlight = new Map<string, Promise<Outcome>>();
  const latestCommand = new Map<string, Promise<Outcome>>();
  if (directory.isEmpty())
    for (const id of db.transaction(transcripts.relist)()) options.expose(id, 'an earlier part of this chat');
  // Read now, so that nothing that arrives before `resume` is taken for a leftover.
  const leftOver = inbox.unfinished();

  const targetOf = (key: string): CommandTarget => ({
    session: () => chats.get(key),
    defaults: () => ({
      model: config.current.agents.defaults.model.primary ?? null,
      thinkingLevel: config.current.agents.defaults.thinkingDefault,
    }),
    models: providers.choices,
    patch: (changes) => chats.patch(key, changes),
    stop: async () => (await chats.stop(key)).aborted,
    reset: () => chats.reset(key),
  });

  /** A command skips the queue, and the model never hears of it. */
  async function runCommand(
    key: string,
    id: string,
    command: (chat: CommandTarget) => Promise<string>,
  ): Promise<Outcome> {
    const usage = { input: 0, output: 0 };
    let outcome: Outcome = { status: 'ok', text: await command(targetOf(key)).catch(messageOf), usage };
    try {
      transcripts.open(key).append({ type: 'notice', level: 'info', text: outcome.text });
      inbox.finish([id], outcome);
    } catch (error) {
      outcome = { status: 'error', text: messageOf(error), usage };
    }
    reportProgress(emit, key, id).end(outcome);
    return outcome;
  }

  function dispatch(key: string, input: Input, options: RunOptions): Promise<Outcome> {
    const command = input.kind === 'message' && !input.attachments?.length && parseCommand(input.text);
    const outcome = command
      ? runCommand(key, input.id, command)
      : lanes.run(key, input, { ...options, after: latestCommand.get(key) });
    inFlight.set(input.id, outcome);
    if (command) latestCommand.set(key, outcome);
    return outcome.finally(() => {
      inFlight.delete(input.id);
      if (latestCommand.get(key) === outcome) latestCommand.delete(key);
    });
  }

  function isEditable(key: string, id: string): boolean {
    const { entries, positionOf } = transcripts.open(key);
    const entry = entries[positionOf(id) ?? -1];
    return entry !== undefined && isUser(entry);
  }

  return {
    chats,
    isWorking: lanes.anyBusy,

    /** The input is stored when this returns. Sending an id again gives the first outcome, and starts nothing. */
    submit(key: string, given: Input, onEvent?: RunOptions['onEvent']): Receipt {
      const input = withoutKeys(given);
      const earlier = inbox.find(input.id);
      if (earlier && earlier.sessionKey !== key)
        throw new Refusal('That idempotencyKey was already used in another chat.');
      if (earlier?.outcome) return { status: 'ok', outcome: Promise.resolve(earlier.outcome) };
      const running = inFlight.get(input.id);
      if (running) return { status: 'in_flight', outcome: running };
      if (input.kind === 'message') check(input, lanes.stateOf(key).queued.length);
      const replaces = input.kind === 'message' && input.replaces;
      if (replaces && !isEditable(key, replaces)) throw new Refusal('The message to edit is no longer in this chat.');
      if (key.startsWith(ONE_OFF_PREFIX)) chats.expireOneOffs();
      directory.ensure(key);
      inbox.add(key, input);
      // An edit makes whatever is being answered moot.
      if (replaces) lanes.stop(key);
      return { status: 'started', outcome: dispatch(key, input, { onEvent }) };
    },

    /** Goes on with what the last run left unfinished. A one-off call has lost its caller, who will send it again. */
    resume(): void {
      for (const { sessionKey, input, stopped } of leftOver.splice(0)) {
        void dispatch(sessionKey, input, { stopped: stopped || sessionKey.startsWith(ONE_OFF_PREFIX) });
      }
    },

    close: lanes.close,
  };
}

const KEY_REMOVED = '[a key, removed by Limpet: secrets are added in Settings]';

/** A key pasted into a chat would be stored, and sent to the provider on every turn. */
function withoutKeys(input: Input): Input {
  if (input.kind !== 'message') return input;
  const keys = new Set(findCredentials(input.text).map(({ value }) => value));
  return {
    ...input,
    text: [...keys].slice(0, 100).reduce((text, key) => text.replaceAll(key, KEY_REMOVED), input.text),
  };
}

function check({ text, attachments = [], replaces }: Extract<Input, { kind: 'message' }>, waiting: number): void {
  if (!text.trim() && attachments.length === 0 && !replaces) throw new Refusal('The message is empty.');
  if (waiting >= MAX_WAITING && !parseCommand(text))
    throw new Refusal(`${MAX_WAITING} messages are already waiting in this chat.`, 'UNAVAILABLE');
  const bytes = attachments.reduce((sum, { content }) => sum + Buffer.byteLength(content, 'base64'), 0);
  if (bytes > LIMITS.attachmentBytes)
    throw new Refusal('The attachments are over 18 MB in all. Name the file by its path instead.');
  if (text.length > LIMITS.payloadBytes)
    throw new Refusal('The message is over 25 MB. Name a file by its path instead.');
  const garbled = attachments.find(({ content }) => /[^\w+/=\s-]/.test(content));
  if (garbled) throw new Refusal(`The content of ${garbled.fileName} is not base64.`);
}
