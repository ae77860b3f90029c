import { randomUUID } from 'node:crypto';
import type { Emit } from '../protocol/events.ts';
import { Refusal } from '../protocol/frames.ts';
import type { Approval, ApprovalOutcome, ApprovalRequest, Decision } from '../protocol/shapes.ts';

export interface ApprovalsOptions {
  emit: Emit;
  /** Whether any window, browser or terminal could show a question now. */
  canAsk(): boolean;
  timeoutMs(): number;
}

export type Approvals = ReturnType<typeof createApprovals>;

/** The open questions. Each goes to every place where the owner can answer, and the first answer wins. */
export function createApprovals({ emit, canAsk, timeoutMs }: ApprovalsOptions) {
  const open = new Map<string, { approval: Approval; settle(outcome: ApprovalOutcome): void }>();

  return {
    list: () => [...open.values()].map(({ approval }) => approval),

    ask: (request: ApprovalRequest, signal: AbortSignal) =>
      new Promise<ApprovalOutcome>((resolve) => {
        if (signal.aborted) return resolve('cancelled');
        if (!canAsk()) return resolve('nobody-to-ask');
        const approval = { id: randomUUID(), request, createdAtMs: Date.now(), expiresAtMs: Date.now() + timeoutMs() };
        const timer = setTimeout(() => settle('expired'), timeoutMs());
        const cancel = () => settle('cancelled');
        function settle(decision: ApprovalOutcome): void {
          clearTimeout(timer);
          signal.removeEventListener('abort', cancel);
          open.delete(approval.id);
          emit('exec.approval.resolved', { id: approval.id, decision });
          resolve(decision);
        }
        signal.addEventListener('abort', cancel);
        open.set(approval.id, { approval, settle });
        emit('exec.approval.requested', approval);
      }),

    answer(id: string, decision: Decision): void {
      const question = open.get(id);
      if (!question) throw new Refusal('That request has already been answered, or has expired.');
      question.settle(decision === 'allow-always' && !question.approval.request.always ? 'allow-once' : decision);
    },
  };
}
