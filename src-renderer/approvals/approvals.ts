import { create } from 'zustand';
import type { Approval, Decision } from '../../src-main/protocol/shapes.ts';
import { gateway, whenOnline } from '../gateway/connection.ts';
import { attempt } from '../ui/toasts.ts';

/** Oldest first. */
export const useApprovals = create<{ pending: Approval[] }>(() => ({ pending: [] }));

const show = (all: Approval[]) =>
  useApprovals.setState({ pending: all.toSorted((a, b) => a.createdAtMs - b.createdAtMs) });
const without = (id: string) => useApprovals.getState().pending.filter((approval) => approval.id !== id);

export const answer = (id: string, decision: Decision, code?: string) =>
  attempt(gateway.request('exec.approval.resolve', { id, decision, code }));

whenOnline(() => attempt(gateway.request('exec.approval.list', {}).then(show)));
gateway.on('exec.approval.requested', (approval) => show([...without(approval.id), approval]));
gateway.on('exec.approval.resolved', ({ id }) => show(without(id)));
