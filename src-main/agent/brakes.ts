import { textOf } from '../models/types.ts';
import { Refusal } from '../protocol/frames.ts';
import { callsIn, type Entry, isAssistant, isToolResult } from './entries.ts';

const MAX_STEPS = 100;
const MAX_NOES = 3;
const MAX_REPEATS = { failing: 3, succeeding: 5 };

/** Throws if a turn should not take another step. `entries` are the turn's own. */
export function checkBrakes(entries: readonly Entry[]): void {
  const steps: { calls: string; results: string; failed: boolean }[] = [];
  for (const entry of entries) {
    const step = steps.at(-1);
    if (isAssistant(entry))
      steps.push({
        calls: JSON.stringify(callsIn(entry.message).map((call) => [call.name, call.arguments])),
        results: '',
        failed: true,
      });
    if (!isToolResult(entry) || !step) continue;
    step.results += textOf(entry.message.content);
    step.failed &&= entry.message.isError;
  }

  if (hasHadEnoughNoes(entries)) throw new Refusal(`Paused, because ${MAX_NOES} of its requests were not allowed.`);
  if (steps.length >= MAX_STEPS)
    throw new Refusal(`Paused after ${MAX_STEPS} steps. Retry, or say "go on", to continue.`);
  const last = steps.at(-1);
  // Waiting for a long command is not going in circles.
  if (!last || last.results.includes('[Still running')) return;
  const limit = last.failed ? MAX_REPEATS.failing : MAX_REPEATS.succeeding;
  // Going back and forth between two steps counts too, but a test that fails between different edits does not.
  const recent = steps.slice(-2 * limit).map(({ calls, results }) => calls + results);
  const isSame = (each: string) => each === recent.at(-1);
  const inARow = recent.length >= limit && recent.slice(-limit).every(isSame);
  if (inARow || (recent.length === 2 * limit && new Set(recent).size === 2)) {
    throw new Refusal(`Paused, because the model keeps making ${last.failed ? 'a call that fails' : 'the same call'}.`);
  }
}

const isNo = (approval: string | undefined) =>
  approval === 'deny' || approval === 'expired' || approval === 'nobody-to-ask';
export const hasHadEnoughNoes = (entries: readonly Entry[]) =>
  entries.filter((entry) => isToolResult(entry) && isNo(entry.approval)).length >= MAX_NOES;
