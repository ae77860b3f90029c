import { basename } from 'node:path';
import { Agent, type AgentTool } from '@earendil-works/pi-agent-core';
import { createAssistantMessageEventStream } from '@earendil-works/pi-ai/utils/event-stream';
import type { Asker } from '../models/ask.ts';
import { type AssistantMessage, type Model, type ToolResultMessage, textOf } from '../models/types.ts';
import { Refusal } from '../protocol/frames.ts';
import type { ApprovalOutcome, ThinkingLevel } from '../protocol/shapes.ts';
import { head, tail } from '../tools/clip.ts';
import type { ToolRegistry } from '../tools/registry.ts';
import type { Args } from '../tools/tool.ts';
import type { Journal } from '../undo/contract.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { checkBrakes, hasHadEnoughNoes } from './brakes.ts';
import type { Briefing } from './briefing.ts';
import { createBudget, resultBytes } from './budget.ts';
import { callsIn, type NoticeBody, ownerWordsIn, type Transcript } from './entries.ts';
import { finalReply, type Input, record, settleOpenCalls } from './history.ts';
import { saveNew } from './intake.ts';
import type { Sections } from './prompt.ts';
import { tidyReply } from './reply.ts';

/** The reason with which a turn is aborted when it is to go on at the next start. */
export const SHUTDOWN = Symbol('shutdown');

/** Sizes a message that must be stored although there is no model to size it for. */
const WINDOW_WITHOUT_MODEL = 32_000;

export interface TurnParts {
  models: Asker;
  tools: ToolRegistry;
  briefing: Briefing;
  workspace: Workspace;
  journal: Pick<Journal, 'hasChanges'>;
  /** Takes a file that holds a chat's tool result, and so any outside text in it. */
  keptResult(path: string, sessionId: string): void;
}

export type TurnEvent =
  | { type: 'draft'; content: AssistantMessage['content'] }
  /** The draft is void, and the turn waits for this reason. */
  | { type: 'setback'; activity: string }
  | { type: 'usage'; reply: AssistantMessage; contextTokens: number; contextWindow: number }
  | {
      type: 'tool';
      phase: 'start' | 'update' | 'result';
      name: string;
      toolCallId: string;
      args?: unknown;
      result?: string;
    };

export interface Turn {
  sessionKey: string;
  transcript: Transcript;
  input: Input;
  model: string | null;
  thinking: ThinkingLevel;
  signal: AbortSignal;
  /** Messages that have arrived since. They join the turn after each round of tool calls. */
  takeSteering(): Input[];
  emit(event: TurnEvent): void;
}

/** Where a chat's over-long tool results are kept. */
export const overflowFolder = (workspace: Workspace, sessionId: string) => workspace.ownFolder('.overflow', sessionId);

/**
 * Answers one input, or goes on with a turn that a crash cut short. Everything is in the transcript before anything
 * is done about it. Returns the last reply, or nothing if it was stopped.
 */
export async function runTurn(
  { models, tools, briefing, workspace, journal, keptResult }: TurnParts,
  turn: Turn,
): Promise<AssistantMessage | undefined> {
  const { sessionKey, transcript, input, signal, emit } = turn;
  let model: Model | undefined = await models.first(turn.model).catch(() => undefined);
  const contextWindow = () => model?.contextWindow ?? WINDOW_WITHOUT_MODEL;
  const instructions: Sections = new Map(
    input.kind === 'message' && input.instructions ? [['caller-instructions', input.instructions]] : [],
  );
  const sections = (window: number) => new Map([...briefing.sections(window), ...instructions]);
  const surroundings = () => ({
    briefing,
    sections: sections(contextWindow()),
    workspace,
    contextWindow: contextWindow(),
  });
  const notice = (text: string, card?: NoticeBody['card']) =>
    transcript.append({ type: 'notice', level: 'info', text, card });

  settleOpenCalls(transcript);
  record(transcript, input, surroundings());
  if (signal.aborted) return undefined;
  let last = finalReply(transcript.entries);
  if (last) return last;

  const budget = createBudget({ transcript, tools: tools.declared, sections });
  const approvals = new Map<string, ApprovalOutcome | undefined>();
  const start = transcript.entries.length;
  const ownEntries = () => transcript.entries.slice(start);
  let steps = 0;
  let failure: unknown;

  async function nextReply(): Promise<AssistantMessage> {
    signal.throwIfAborted();
    checkBrakes(ownEntries());
    steps++;
    if (steps > 1) for (const steering of turn.takeSteering()) record(transcript, steering, surroundings(), true);
    const answer = await models.ask({
      ...budget,
      model: turn.model,
      thinking: turn.thinking,
      sessionId: transcript.sessionId,
      turnId: input.id,
      signal,
      onDraft: ({ content }) => emit({ type: 'draft', content }),
      onSetback: (activity) => emit({ type: 'setback', activity }),
    });
    model = answer.model;
    budget.commit(model);
    if (answer.passedOver) notice(`${answer.passedOver} ${model.name} answered instead.`);
    const reply = tidyReply(answer.reply, tools);
    emit({
      type: 'usage',
      reply,
      contextTokens: reply.usage.totalTokens,
      contextWindow: model.contextWindow,
    });
    const saysNothing = callsIn(reply).length === 0 && !textOf(reply.content).trim();
    if (saysNothing && !signal.aborted && (steps === 1 || reply.stopReason === 'length')) {
      throw new Refusal(
        `${model.name} ${reply.stopReason === 'length' ? 'reached its output limit before it answered' : 'sent an empty reply'}.`,
      );
    }
    // After a shutdown the reply is asked for again, and providers refuse a request that ends in half of one.
    if (reply.stopReason === 'aborted' && (saysNothing || signal.reason === SHUTDOWN)) return reply;
    transcript.append({ type: 'message', message: reply });
    if (saysNothing) notice(`${model.name} finished without a word.`);
    last = reply;
    return reply;
  }

  function storeResult(message: ToolResultMessage): void {
    const text = textOf(message.content);
    const room = resultBytes(contextWindow());
    let { content } = message;
    if (Buffer.byteLength(text) > room) {
      const path = saveNew(overflowFolder(workspace, transcript.sessionId), `${Date.now()}.txt`, text);
      keptResult(path, transcript.sessionId);
      const edge = Math.floor(room / 3);
      const clipped = `${head(text, edge)}\n\n[Cut. All ${text.length} characters are in ${path}]\n\n${tail(text, edge)}`;
      content = [{ type: 'text', text: clipped }, ...content.filter((block) => block.type === 'image')];
    }
    transcript.append({
      type: 'message',
      message: { ...message, content },
      approval: approvals.get(message.toolCallId),
    });
    emit({ type: 'tool', phase: 'result', name: message.toolName, toolCallId: message.toolCallId });
  }

  // The registry checks the arguments, as it does for every other caller.
  const runnable = tools.declared.map(
    ({ name, description }): AgentTool => ({
      name,
      label: name,
      description,
      parameters: ANY_OBJECT,
      async execute(toolCallId, args) {
        emit({ type: 'tool', phase: 'start', name, toolCallId, args });
        const onProgress = (result: string) => emit({ type: 'tool', phase: 'update', name, toolCallId, result });
        const maxBytes = resultBytes(contextWindow());
        if (hasHadEnoughNoes(ownEntries())) throw new Error('Not run: the owner has said no too often in this turn.');
        const { content, isError, approval, proposal } = await tools.invoke(name, args as Args, {
          sessionKey,
          sessionId: transcript.sessionId,
          turnId: input.id,
          ownerWords: () => ownerWordsIn(transcript.entries),
          toolCallId,
          signal,
          maxBytes,
          onProgress,
        });
        approvals.set(toolCallId, approval);
        if (approval === 'expired') notice('Nobody answered a request in time, so that step was not done.');
        if (proposal)
          notice(`A change to ${basename(proposal.path)} waits for you.`, { type: 'proposal', ...proposal });
        return { content, isError, details: undefined };
      },
    }),
  );

  // pi runs the loop, but each request is built from the transcript, so its own message list holds only this turn.
  const agent = new Agent({
    initialState: { tools: runnable, messages: [{ role: 'user', content: '', timestamp: Date.now() }] },
    toolExecution: 'sequential',
    async streamFn() {
      const stream = createAssistantMessageEventStream();
      stream.end(await nextReply().catch(remember));
      return stream;
    },
  });
  function remember(error: unknown): never {
    failure ??= error;
    throw error;
  }
  agent.subscribe(async (event) => {
    if (event.type !== 'message_end' || event.message.role !== 'toolResult') return;
    try {
      storeResult(event.message);
    } catch (error) {
      remember(error);
    }
  });

  const stop = () => agent.abort();
  signal.addEventListener('abort', stop);
  try {
    await agent.continue();
  } finally {
    signal.removeEventListener('abort', stop);
    workspace.endInterview();
    if (journal.hasChanges(input.id) && signal.reason !== SHUTDOWN) notice('', { type: 'changes', turnId: input.id });
  }
  if (signal.aborted) return undefined;
  if (failure || agent.state.errorMessage) throw failure ?? new Error(agent.state.errorMessage);
  return last;
}

const ANY_OBJECT = { type: 'object' };
