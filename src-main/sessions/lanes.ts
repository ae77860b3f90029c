import { type Input, recordBare } from '../agent/history.ts';
import { runTurn, SHUTDOWN, type TurnEvent, type TurnParts } from '../agent/turn.ts';
import type { LiveConfig } from '../config/live.ts';
import { textOf } from '../models/types.ts';
import type { Emit } from '../protocol/events.ts';
import { messageOf, Refusal } from '../protocol/frames.ts';
import type { Log } from '../store/log.ts';
import type { Directory } from './directory.ts';
import { type Inbox, type Outcome, STOPPED } from './inbox.ts';
import { type Progress, reportProgress } from './progress.ts';
import type { Transcripts } from './transcripts.ts';

/** A turn that keeps taking the gateway down with it is not started for ever. */
const MAX_STARTS = 4;

export interface RunOptions {
  onEvent?: ((event: TurnEvent) => void) | undefined;
  /** A chat command sent before it, such as a change of model, that has not finished. */
  after?: Promise<unknown> | undefined;
  /** It was stopped just before the gateway last ended. */
  stopped?: boolean;
}

interface Run extends RunOptions {
  input: Input;
  /** It has been stopped: it is still written to the transcript, but never answered. */
  stop: AbortController;
  progress: Progress;
  finish(outcome: Outcome): void;
}

interface Lane {
  /** Runs, and tasks that need the session to themselves, in order of arrival. */
  waiting: (Run | (() => void))[];
  /** The run whose turn it is, then those that have joined it. */
  active: Run[];
  activity: string | null;
  idle: Promise<void>;
}

export interface LanesOptions {
  turnParts: TurnParts;
  config: LiveConfig;
  directory: Directory;
  inbox: Inbox;
  transcripts: Transcripts;
  emit: Emit;
  log: Log;
  /** What the first turn must wait for. */
  ready: Promise<void>;
  redact(text: string): string;
  onChange(sessionKey: string): void;
}

const isRun = (item: Lane['waiting'][number] | undefined): item is Run => typeof item === 'object';

export type Lanes = ReturnType<typeof createLanes>;

/** One turn at a time in each session. A lane exists only while it has work. */
export function createLanes({
  turnParts,
  config,
  directory,
  inbox,
  transcripts,
  emit,
  log,
  ready,
  redact,
  onChange,
}: LanesOptions) {
  const lanes = new Map<string, Lane>();
  let closing = false;
  const runsIn = (lane: Lane | undefined) => [...(lane?.active ?? []), ...(lane?.waiting.filter(isRun) ?? [])];

  function enqueue(sessionKey: string, item: Lane['waiting'][number]): void {
    const busy = lanes.get(sessionKey);
    if (busy) busy.waiting.push(item);
    else {
      const lane: Lane = {
        waiting: [item],
        active: [],
        activity: null,
        idle: ready.then(() => drain(sessionKey, lane)),
      };
      lanes.set(sessionKey, lane);
    }
    onChange(sessionKey);
  }

  async function drain(sessionKey: string, lane: Lane): Promise<void> {
    for (let item = lane.waiting.shift(); item && !closing; item = lane.waiting.shift()) {
      if (isRun(item)) await serve(sessionKey, lane, item);
      else item();
    }
    lanes.delete(sessionKey);
    onChange(sessionKey);
  }

  async function serve(sessionKey: string, lane: Lane, run: Run): Promise<void> {
    const usage = { input: 0, output: 0 };
    lane.active = [run];
    let outcome: Outcome;
    try {
      await run.after;
      const reply = await answer(sessionKey, lane, run, usage);
      outcome = reply
        ? { status: 'ok', text: textOf(reply.content), usage, cutOff: reply.stopReason === 'length' }
        : { ...STOPPED, usage };
    } catch (error) {
      if (!(error instanceof Refusal))
        log.error(error instanceof Error ? (error.stack ?? error.message) : String(error));
      outcome = { status: 'error', text: redact(messageOf(error)), usage };
    }
    // Left unfinished, so that the next start goes on with it.
    if (run.stop.signal.reason === SHUTDOWN && outcome.status !== 'ok') return;
    const runs = lane.active.splice(0);
    lane.activity = null;
    try {
      const transcript = transcripts.open(sessionKey);
      for (const { input } of runs) recordBare(transcript, input);
      if (outcome.status === 'error') transcript.append({ type: 'notice', level: 'error', text: outcome.text });
      if (outcome.status === 'aborted') transcript.append({ type: 'stop' });
      inbox.finish(
        runs.map(({ input }) => input.id),
        outcome,
      );
    } catch (error) {
      log.error(`The end of a turn could not be stored: ${messageOf(error)}`);
    }
    for (const each of runs) each.finish(outcome);
  }

  async function answer(sessionKey: string, lane: Lane, { input, stop, progress }: Run, usage: Outcome['usage']) {
    const transcript = transcripts.open(sessionKey);
    const session = directory.ensure(sessionKey);
    const join = (accept: (input: Input) => boolean): Input[] => {
      const joined: Run[] = [];
      for (
        let next = lane.waiting[0];
        isRun(next) && !next.stop.signal.aborted && accept(next.input);
        next = lane.waiting[0]
      ) {
        joined.push(next);
        lane.waiting.shift();
      }
      lane.active.push(...joined);
      if (joined.length > 0) onChange(sessionKey);
      return joined.map((each) => each.input);
    };
    // These had joined the turn before a crash.
    join(({ id }) => transcript.positionOf(id) !== undefined);
    if (inbox.start(input.id) > MAX_STARTS)
      throw new Refusal('This turn was cut short several times, so it was not started again.');

    function report(event: TurnEvent): void {
      progress.report(event);
      for (const each of lane.active) each.onEvent?.(event);
      const activity = event.type === 'setback' ? event.activity : null;
      if (event.type === 'usage') {
        const { reply, contextTokens, contextWindow } = event;
        usage.input += reply.usage.totalTokens - reply.usage.output;
        usage.output += reply.usage.output;
        directory.spend(
          sessionKey,

          reply.usage.totalTokens,
          reply.usage.cost.total,
          { contextTokens, contextWindow },
        );
      } else if (activity === lane.activity) return;
      lane.activity = activity;
      onChange(sessionKey);
    }

    progress.begin();
    return runTurn(turnParts, {
      sessionKey,
      transcript,
      input,
      model: session.model,
      thinking: input.thinking ?? session.thinkingLevel ?? config.current.agents.defaults.thinkingDefault,
      signal: stop.signal,
      takeSteering: () => join((next) => next.kind === 'message' && !next.replaces),
      emit: report,
    });
  }

  return {
    /** The input must be in the inbox already. */
    run: (sessionKey: string, input: Input, options: RunOptions) =>
      new Promise<Outcome>((resolve) => {
        const progress = reportProgress(emit, sessionKey, input.id);
        const finish = (outcome: Outcome) => {
          progress.end(outcome);
          resolve(outcome);
        };
        const stop = new AbortController();
        if (options.stopped) stop.abort();
        enqueue(sessionKey, { ...options, input, stop, progress, finish });
      }),

    /** Runs a task once everything before it has ended, and before anything that arrives later. */
    between: <T>(sessionKey: string, task: () => T) =>
      new Promise<T>((resolve) => enqueue(sessionKey, () => resolve((async () => task())()))),

    /** Stops every run in the session, or only the turn of the given one. `wasActive` says that this ends the running turn. */
    stop(sessionKey: string, runId?: string): { runIds: string[]; wasActive: boolean } {
      const lane = lanes.get(sessionKey);
      const isNamed = (run: Run) => !runId || run.input.id === runId;
      const active = lane?.active.some(isNamed) ? lane.active : [];
      const runs = [...active, ...(lane?.waiting.filter(isRun).filter(isNamed) ?? [])];
      const runIds = runs.map(({ input }) => input.id);
      for (const run of runs) run.stop.abort();
      inbox.markStopped(runIds);
      // A waiting message that is named is withdrawn, and must not hold up those behind it.
      const [withdrawn] = runId && active.length === 0 ? runs : [];
      if (lane && withdrawn) {
        lane.waiting.splice(lane.waiting.indexOf(withdrawn), 1);
        inbox.finish(runIds, STOPPED);
        withdrawn.finish(STOPPED);
        onChange(sessionKey);
      }
      return { runIds, wasActive: active.length > 0 };
    },

    stateOf(sessionKey: string) {
      const lane = lanes.get(sessionKey);
      // The first in an idle lane is about to start, not waiting.
      const queued = (lane?.waiting.filter(isRun) ?? []).slice(lane?.active.length ? 0 : 1);
      return {
        running: runsIn(lane).length > 0,
        activity: lane?.activity ?? null,
        queued: queued.flatMap(({ input }) =>
          input.kind === 'message' ? { id: input.id, text: input.text.slice(0, 1000) } : [],
        ),
      };
    },

    draftOf: (sessionKey: string) => lanes.get(sessionKey)?.active[0]?.progress.draft(),
    isBusy: (sessionKey: string) => lanes.has(sessionKey),
    anyBusy: () => lanes.size > 0,

    async close(): Promise<void> {
      closing = true;
      for (const run of [...lanes.values()].flatMap(runsIn)) run.stop.abort(SHUTDOWN);
      await Promise.all([...lanes.values()].map((lane) => lane.idle));
    },
  };
}
