import type { LiveConfig } from '../config/live.ts';
import type { Env } from '../config/paths.ts';
import type { ApprovalOutcome } from '../protocol/shapes.ts';
import type { Vault } from '../secrets/vault.ts';
import type { Journal } from '../undo/contract.ts';
import type { Approvals } from './approvals.ts';
import type { Audit } from './audit.ts';
import type { ChatFacts } from './chat-facts.ts';
import type { Circumstances, Verdict } from './circumstances.ts';
import { decide } from './decide.ts';
import { type Effect, subjectOf } from './effect.ts';
import type { OutsideText } from './outside-text.ts';
import type { Places } from './places.ts';
import { parsePowerShell } from './powershell.ts';
import type { Proposals } from './proposals.ts';
import { describeRule, type Rules } from './rules.ts';
import type { Sandbox } from './sandbox/confinement.ts';
import { parseBash } from './script.ts';
import type { StandingGuard } from './standing-guard.ts';

/** For each way that a question can end: the reason in the audit trail, and what the model is told if it is a no. */
const OUTCOMES: Record<ApprovalOutcome, { reason: string; refusal?: string }> = {
  'allow-once': { reason: 'You allowed it.' },
  'allow-always': { reason: 'You allowed it for good.' },
  'allow-task': { reason: 'You allowed commands for this task.' },
  deny: {
    reason: 'You said no.',
    refusal: 'The owner said no. Do not try another way to the same end; say what you needed it for.',
  },
  expired: {
    reason: 'Nobody answered in time.',
    refusal: 'The owner did not answer in time, so it was not done. Tell them.',
  },
  'nobody-to-ask': {
    reason: 'There was nowhere to ask.',
    refusal: "This needs the owner's approval, and no Limpet window is open to give it, so it was not done. Tell them.",
  },
  cancelled: { reason: 'It was stopped first.', refusal: 'Stopped before it ran.' },
};

export interface Caller {
  sessionKey: string;
  sessionId: string;
  /** What undo groups its changes under. */
  turnId: string;
  toolCallId?: string | undefined;
  signal: AbortSignal;
  /** Everything that the owner has typed in this chat. */
  ownerWords(): string[];
}

export interface Permission {
  /** Why not, in words for the model. */
  refusal?: string | undefined;
  /** It was not done, and waits for the owner instead. */
  proposal?: { id: number; path: string };
  approval?: ApprovalOutcome;
  /** The one-time code that the owner typed. */
  code?: string | undefined;
  restsOnFiles?: boolean | undefined;
}

export interface PolicyOptions {
  config: LiveConfig;
  env: Env;
  places: Places;
  rules: Rules;
  chats: ChatFacts;
  outside: OutsideText;
  approvals: Approvals;
  proposals: Proposals;
  audit: Audit;
  vault: Vault;
  sandbox: Sandbox;
  guard: StandingGuard;
  journal: Journal;
  ownPort(): number | undefined;
}

export type Policy = ReturnType<typeof createPolicy>;

/** Gathers the circumstances for `decide`, carries out its verdict, and writes the audit trail. */
export function createPolicy(options: PolicyOptions) {
  const {
    config,
    env,
    places,
    rules,
    chats,
    outside,
    approvals,
    proposals,
    audit,
    vault,
    sandbox,
    guard,
    journal,
    ownPort,
  } = options;

  const circumstances = ({ sessionId, ownerWords }: Caller): Circumstances => ({
    places,
    env,
    ownerWords,
    rules: [...rules.all(), ...chats.rules(sessionId)],
    settings: config.current.tools,
    exposed: chats.exposedBy(sessionId) !== undefined,
    hasSeen: (url) => chats.hasSeen(sessionId, url),
    isOutsideText: outside.holdsAny,
    isOwnPort: (port) => port === ownPort() || port === config.current.gateway.port,
    secrets: vault.names,
    hasSandbox: async () => (await sandbox.status()).backend !== 'none',
    isSandboxBusy: guard.isBusy,
    canUndo: journal.canCover,
    parse: async (command) => (process.platform === 'win32' ? parsePowerShell(command, env) : parseBash(command)),
  });

  async function ask(
    { question, always, forChat = [], task }: Extract<Verdict, { answer: 'ask' }>,
    effect: Effect,
    caller: Caller,
  ) {
    const { sessionKey, sessionId, toolCallId, signal } = caller;
    const offers = {
      always: always && [...new Set(always.map(describeRule))].join('. '),
      task: task && describeRule(task),
      forChat: forChat.length > 0,
    };
    const { outcome } = await approvals.ask({ ...question, ...offers, sessionKey, toolCallId }, signal);
    if (OUTCOMES[outcome].refusal) return { outcome };
    if (outcome === 'allow-always') always?.forEach(rules.add);
    for (const rule of outcome === 'allow-task' && task ? [task] : forChat) chats.grant(sessionId, rule);
    if (effect.kind !== 'command' || !effect.code) return { outcome };

    // Asked for last, since such a code lasts only moments.
    const wanted = {
      kind: 'code' as const,
      title: 'Enter the one-time code',
      command: effect.command,
      cwd: effect.cwd,
      touches: [effect.code],
    };
    const answer = await approvals.ask({ ...wanted, sessionKey, toolCallId }, signal);
    return answer.code ? { outcome, code: answer.code } : answer;
  }

  return {
    circumstances,

    async permit(effect: Effect, tool: string, caller: Caller): Promise<Permission> {
      const note = (decision: Parameters<Audit['record']>[1]['decision'], reason: string) =>
        audit.record(caller.sessionId, { tool, subject: subjectOf(effect), decision, reason });
      const verdict = await decide(effect, tool, circumstances(caller));
      if (verdict.answer === 'ask') {
        const { outcome, code } = await ask(verdict, effect, caller);
        const { reason, refusal } = OUTCOMES[outcome];
        note(refusal ? 'refused' : 'approved', reason);
        return { approval: outcome, refusal, code };
      }
      if (verdict.answer === 'propose') {
        const reason = `This chat has read outside text (${chats.exposedBy(caller.sessionId)}).`;
        const id = proposals.add({ path: verdict.path, after: verdict.content, sessionKey: caller.sessionKey, reason });
        note('proposed', reason);
        return { proposal: { id, path: verdict.path } };
      }
      note(verdict.answer === 'allow' ? 'allowed' : 'refused', verdict.reason);
      return verdict.answer === 'allow' ? { restsOnFiles: verdict.restsOnFiles } : { refusal: verdict.reason };
    },
  };
}
