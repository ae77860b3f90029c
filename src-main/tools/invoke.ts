import type { Audit } from '../policy/audit.ts';
import { changedBy, type Effect } from '../policy/effect.ts';
import type { Caller, Permission, Policy } from '../policy/policy.ts';
import { messageOf } from '../protocol/frames.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Journal } from '../undo/contract.ts';
import type { Commands } from './commands.ts';
import type { Exposure } from './exposure.ts';
import type { Stillness } from './stillness.ts';
import { type Args, says, type Tool, type ToolContext, type ToolOutput } from './tool.ts';

const PROPOSED =
  'Not changed yet: after outside text, the owner reviews changes to standing instructions. It is now a proposal. Go on with the task.';

export type CallContext = Caller & Pick<ToolContext, 'maxBytes' | 'onProgress'>;

export interface ToolResult extends ToolOutput, Pick<Permission, 'approval' | 'proposal'> {
  /** Why it did not run to its end. */
  failure?: 'unknown' | 'refused' | 'error';
}

export interface InvokerOptions {
  policy: Policy;
  audit: Audit;
  commands: Commands;
  journal: Journal;
  exposure: Exposure;
  stillness: Stillness;
  redactor: Redactor;
}

class Refused extends Error {}

export type Invoker = ReturnType<typeof createInvoker>;

/** The one way that a tool runs: planned, judged, recorded for undo, and its result followed and masked. */
export function createInvoker({ policy, audit, commands, journal, exposure, stillness, redactor }: InvokerOptions) {
  async function attempt(tool: Tool, args: Args, caller: CallContext): Promise<ToolResult> {
    let approval: Permission['approval'];
    let judged = false;
    async function permit(effect: Effect): Promise<Permission> {
      judged = true;
      const permission = await policy.permit(effect, tool.name, caller);
      approval = permission.approval ?? approval;
      if (permission.refusal) throw new Refused(permission.refusal);
      return permission;
    }

    try {
      const { effect, run } = tool.plan(args);
      const judgedWithSandbox = effect.kind === 'command' && (await policy.circumstances(caller).hasSandbox());
      const { proposal, code, restsOnFiles } = await permit(effect);
      if (proposal) return { ...says(PROPOSED, { status: 'proposed' }), proposal };
      const onProgress = (text: string) => caller.onProgress?.(redactor.redact(text));
      const context: ToolContext = {
        ...caller,
        code,
        restsOnFiles,
        judgedWithSandbox,
        onProgress,
        permit: async (more) => void (await permit(more)),
      };

      async function carryOut(): Promise<ToolOutput> {
        caller.signal.throwIfAborted();
        // A link can be swapped after the decision, and the yes was for what was judged.
        if (JSON.stringify(tool.plan(args).effect) !== JSON.stringify(effect))
          throw new Refused('The path changed after it was judged, so it was not done.');
        const paths = changedBy(effect);
        if (paths.length > 0) commands.requireFilesFree();
        await exposure.beforeTool(effect, caller);
        const output = await (paths.length > 0
          ? journal.track(caller.turnId, paths, () => run(context), { moves: effect.kind === 'move' })
          : run(context));
        exposure.afterTool(effect, output, caller);
        return output;
      }
      return { ...(await ('path' in effect ? stillness(carryOut, caller.sessionKey) : carryOut())), approval };
    } catch (error) {
      if (!judged)
        audit.record(caller.sessionId, {
          tool: tool.name,
          subject: '',
          decision: 'refused',
          reason: messageOf(error).slice(0, 500),
        });
      return {
        ...says(messageOf(error)),
        isError: true,
        approval,
        failure: error instanceof Refused ? 'refused' : 'error',
      };
    }
  }

  return {
    /** Never throws: a failure is a result that says why. */
    async invoke(tool: Tool, args: Args, caller: CallContext): Promise<ToolResult> {
      const result = await attempt(tool, args, caller);
      return {
        ...result,
        content: result.content.map((block) =>
          block.type === 'text' ? { ...block, text: redactor.redact(block.text) } : block,
        ),
      };
    },

    refuse(name: string, reason: string, { sessionId }: Caller): ToolResult {
      audit.record(sessionId, { tool: name, subject: '', decision: 'refused', reason });
      return { ...says(reason), isError: true, failure: 'unknown' };
    },
  };
}
