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
  const open = new Map<string, { approval: Approval; settle(outcome: ApprovalOutcome, code?: string): void }>();

  return {
    list: () => [...open.values()].map(({ approval }) => approval),

    ask: (request: ApprovalRequest, signal: AbortSignal) =>
      new Promise<{ outcome: ApprovalOutcome; code?: string | undefined }>((resolve) => {
        if (signal.aborted) return resolve({ outcome: 'cancelled' });
        if (!canAsk()) return resolve({ outcome: 'nobody-to-ask' });
        const approval = { id: randomUUID(), request, createdAtMs: Date.now(), expiresAtMs: Date.now() + timeoutMs() };
        const timer = setTimeout(() => settle('expired'), timeoutMs());
        const cancel = () => settle('cancelled');
        function settle(decision: ApprovalOutcome, code?: string): void {
          clearTimeout(timer);
          signal.removeEventListener('abort', cancel);
          open.delete(approval.id);
          emit('exec.approval.resolved', { id: approval.id, decision });
          resolve({ outcome: decision, code });
        }
        signal.addEventListener('abort', cancel);
        open.set(approval.id, { approval, settle });
        emit('exec.approval.requested', approval);
      }),

    answer(id: string, decision: Decision, code?: string): void {
      const question = open.get(id);
      if (!question) throw new Refusal('That request has already been answered, or has expired.');
      const { kind, always, task } = question.approval.request;
      if (kind === 'code' && decision !== 'deny' && !code) throw new Refusal('Enter the code, or deny the request.');
      const notOffered = (decision === 'allow-always' && !always) || (decision === 'allow-task' && !task);
      question.settle(notOffered ? 'allow-once' : decision, kind === 'code' && decision !== 'deny' ? code : undefined);
    },
  };
}
