import { calculateCost } from '@earendil-works/pi-ai/models';
import { estimateMessageTokens } from '@earendil-works/pi-ai/utils/estimate';
import type { Ledger } from '../spend/ledger.ts';
import { KNOWN } from './known.ts';
import { isLocal } from './servers.ts';
import { type AssistantMessage, emptyReply, type Model, modelId } from './types.ts';

/**
 * Runs one request inside the daily cap, and books what it used. `request` is handed a function that takes the reply
 * so far, since a provider also bills a stream that is stopped or breaks.
 */
export async function metered(
  ledger: Ledger,
  model: Model,
  { inputTokens, ...owner }: { inputTokens: number; sessionId: string; turnId: string },
  request: (onDraft: (partial: AssistantMessage) => void) => Promise<AssistantMessage>,
): Promise<AssistantMessage> {
  const priced = model.cost.input > 0 || model.cost.output > 0;
  // A hosted provider is paid for, also through a proxy on this computer.
  const local = !KNOWN.get(model.provider)?.load && isLocal(model.baseUrl);
  const release = ledger.reserve({ cost: (inputTokens * model.cost.input) / 1e6, tokens: inputTokens, priced, local });
  let reply: AssistantMessage | undefined;
  try {
    reply = await request((partial) => {
      reply = partial;
    });
    return reply;
  } finally {
    release();
    if (reply) {
      if (!reply.usage.totalTokens) reply.usage = estimatedUsage(model, inputTokens, reply);
      ledger.record({
        ...owner,
        model: modelId(model),
        tokens: reply.usage.totalTokens,
        cost: reply.usage.cost.total,
        unpriced: !priced && !local,
      });
    }
  }
}

/** A provider that reports nothing is not thereby free. */
function estimatedUsage(model: Model, input: number, reply: AssistantMessage): AssistantMessage['usage'] {
  const output = estimateMessageTokens(reply);
  const usage = { ...emptyReply(model).usage, input, output, totalTokens: input + output };
  return { ...usage, cost: calculateCost(model, usage) };
}
