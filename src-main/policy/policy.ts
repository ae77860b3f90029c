import type { Env } from '../config/paths.ts';
import type { ApprovalOutcome } from '../protocol/shapes.ts';
import type { Approvals } from './approvals.ts';
import { decide } from './decide.ts';
import type { Effect } from './effect.ts';
import type { Places } from './places.ts';
import { describeRule, type Rules } from './rules.ts';

const REFUSALS: Partial<Record<ApprovalOutcome, string>> = {
  deny: 'The owner said no. Do not try another way to the same end; say what you needed it for.',
  expired: 'The owner did not answer in time, so it was not done. Tell them.',
  'nobody-to-ask':
    "This needs the owner's approval, and no Limpet window is open to give it, so it was not done. Tell them.",
  cancelled: 'Stopped before it ran.',
};

export interface Caller {
  sessionKey: string;
  toolCallId?: string | undefined;
  signal: AbortSignal;
}

export interface Permission {
  /** Why not, in words for the model. Absent when the call may run. */
  refusal?: string | undefined;
  approval?: ApprovalOutcome;
}

export type Policy = ReturnType<typeof createPolicy>;

export function createPolicy({
  places,
  rules,
  approvals,
  env,
}: {
  places: Places;
  rules: Rules;
  approvals: Approvals;
  env: Env;
}) {
  return {
    async permit(effect: Effect, { sessionKey, toolCallId, signal }: Caller): Promise<Permission> {
      const verdict = decide(effect, { places, rules: rules.all(), env });
      if (verdict.answer === 'allow') return {};
      if (verdict.answer === 'deny') return { refusal: verdict.reason };
      const { question, rule } = verdict;
      const approval = await approvals.ask(
        { ...question, sessionKey, toolCallId, always: rule && describeRule(rule) },
        signal,
      );
      if (approval === 'allow-always' && rule) rules.add(rule);
      return { approval, refusal: REFUSALS[approval] };
    },
  };
}
