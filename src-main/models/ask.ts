import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveConfig } from '../config/live.ts';
import { messageOf, Refusal } from '../protocol/frames.ts';
import type { Ledger } from '../spend/ledger.ts';
import type { Log } from '../store/log.ts';
import { type FailureKind, inWords, ModelFailure } from './failure.ts';
import { metered } from './metering.ts';
import { type Providers, split } from './providers.ts';
import { type Request, requestReply, timeoutFor } from './request.ts';
import type { AssistantMessage, Model } from './types.ts';

const RETRY_WAITS_MS = [500, 1500, 3000];
/** The most that the owner is kept waiting for one model; less when another could answer. */
const PATIENCE_MS = { alone: 15_000, withFallback: 1000 };
const WORTH_RETRYING: FailureKind[] = ['passing', 'rate-limit', 'unreachable'];
const REST_MS: Partial<Record<FailureKind, number>> = {
  billing: 300_000,
  key: 300_000,
  'no-such-model': 300_000,
  certificate: 300_000,
  silent: 300_000,
  'rate-limit': 60_000,
  unreachable: 30_000,
  passing: 30_000,
};
/** These hold for all of a provider's models; the others for the one that failed. */
const PROVIDER_WIDE: FailureKind[] = ['billing', 'key', 'unreachable', 'certificate'];

export interface Question extends Omit<Request, 'context' | 'maxTokens'> {
  /** The chat's own choice, else the default. The fallbacks follow it. */
  model: string | null;
  /** Builds the request for the model about to be tried. */
  prepare(model: Model): Pick<Request, 'context' | 'maxTokens'> & { inputTokens: number };
  /** What its cost is booked to. */
  sessionId: string;
  turnId: string;
  /** May change what `prepare` builds, to get past a refusal. True means try again. */
  mend(failure: ModelFailure, model: Model): boolean;
  /** An attempt failed: its draft is void, and this is what happens next. */
  onSetback(activity: string): void;
}

export interface Answer {
  reply: AssistantMessage;
  model: Model;
  /** Why the first choice did not answer, if it has just failed. */
  passedOver?: string | undefined;
}

export type Asker = ReturnType<typeof createAsker>;

export function createAsker(
  providers: Providers,
  config: LiveConfig,
  ledger: Ledger,
  log: Log,
  redact: (text: string) => string,
) {
  const restingUntil = new Map<string, number>();
  const isResting = (id: string) => [id, split(id)[0]].some((key) => (restingUntil.get(key) ?? 0) > Date.now());
  const restingLast = (a: string, b: string) => Number(isResting(a)) - Number(isResting(b));
  let unreachable = false;

  /** A resting model goes last, so it is still tried when nothing else answers. */
  function order(chosen: string | null): string[] {
    const { primary, fallbacks } = config.current.agents.defaults.model;
    const first = chosen ?? primary;
    if (!first) throw new Refusal('No model is set up yet. Choose one in Settings.', 'UNAVAILABLE');
    return [...new Set([first, ...fallbacks])].sort(restingLast);
  }

  async function askOne(id: string, question: Question, patienceMs: number): Promise<Answer> {
    const { provider, model } = await providers.resolve(id);
    const waits = [...RETRY_WAITS_MS];
    let waitedMs = 0;
    for (;;) {
      try {
        const request = { ...question, ...question.prepare(model) };
        const { inputTokens, sessionId, turnId } = request;
        const reply = await metered(ledger, model, { inputTokens, sessionId, turnId }, (count) => {
          const onDraft = (partial: AssistantMessage) => {
            count(partial);
            question.onDraft?.(partial);
          };
          return requestReply(provider, model, { ...request, onDraft }, timeoutFor(config.current, provider, model));
        });
        return { model, reply };
      } catch (failure) {
        if (!(failure instanceof ModelFailure)) throw failure;
        // Some providers quote the key that they refuse.
        failure.message = redact(failure.message);
        log.warn(`${id}: ${failure.message}`);
        if (question.mend(failure, model)) continue;
        const usualMs = waits.shift();
        const waitMs = Math.max(usualMs ?? 0, failure.waitMs ?? 0);
        waitedMs += waitMs;
        if (!usualMs || !WORTH_RETRYING.includes(failure.kind) || waitedMs > patienceMs) throw failure;
        question.onSetback(`${failure.message} Trying again in ${inWords(waitMs)}…`);
        await sleep(waitMs, undefined, { signal: question.signal });
      }
    }
  }

  return {
    /** The model that the next question would go to. */
    async first(chosen: string | null): Promise<Model | undefined> {
      for (const id of order(chosen)) {
        const found = await providers.resolve(id).catch(() => undefined);
        if (found) return found.model;
      }
      return undefined;
    },

    /** Throws with every model's cause if none answers. */
    async ask(question: Question): Promise<Answer> {
      const ids = order(question.model);
      const failures: unknown[] = [];
      for (let id = ids.shift(); id; id = ids.shift()) {
        try {
          const answer = await askOne(
            id,
            question,
            ids.some((other) => !isResting(other)) ? PATIENCE_MS.withFallback : PATIENCE_MS.alone,
          );
          for (const key of [id, answer.model.provider]) restingUntil.delete(key);
          unreachable = false;
          return { ...answer, passedOver: failures.length > 0 ? messageOf(failures[0]) : undefined };
        } catch (failure) {
          if (!(failure instanceof ModelFailure || failure instanceof Refusal)) throw failure;
          failures.push(failure);
          if (failure instanceof ModelFailure) {
            const restMs = failure.waitMs ?? REST_MS[failure.kind] ?? 0;
            restingUntil.set(PROVIDER_WIDE.includes(failure.kind) ? split(id)[0] : id, Date.now() + restMs);
          }
          const [next] = ids.sort(restingLast);
          if (next) question.onSetback(`${failure.message} Trying ${next}…`);
        }
      }
      unreachable = failures.every((failure) => failure instanceof ModelFailure && failure.kind === 'unreachable');
      throw new Refusal([...new Set(failures.map(messageOf))].join('\n\n'), 'UNAVAILABLE');
    },

    /** True from a question that reached no model until one that does. */
    get unreachable() {
      return unreachable;
    },

    /** New settings or a new key deserve a fresh try. */
    forgetFailures(): void {
      restingUntil.clear();
      unreachable = false;
    },
  };
}
