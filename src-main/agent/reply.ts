import type { AssistantMessage, ToolCall } from '../models/types.ts';
import { DISPATCHER, type ToolRegistry } from '../tools/registry.ts';

const CUT_OFF = 'the reply reached the output limit inside this call, so it was not run. Do it in smaller parts.';

/** Makes a reply safe to act on, and to send back in every later request. */
export function tidyReply(reply: AssistantMessage, tools: ToolRegistry): AssistantMessage {
  if (reply.stopReason === 'aborted') {
    // Half a call must not run, and half a signature would be refused.
    return {
      ...reply,
      content: reply.content.flatMap((block) =>
        block.type === 'text' && block.text ? [{ type: 'text', text: block.text }] : [],
      ),
    };
  }
  const content = reply.content.map((block, index) =>
    block.type === 'toolCall' ? declaredCall(block, `call_${reply.timestamp}_${index}`, tools) : block,
  );
  if (reply.stopReason === 'length') {
    // Only the last block was cut. pi would fail the whole calls before it too.
    const last = content.pop();
    if (last?.type === 'text') content.push(last);
    if (last?.type === 'toolCall') content.push({ ...last, arguments: {}, argumentsError: CUT_OFF });
  }
  return {
    ...reply,
    content,
    stopReason: content.some((block) => block.type === 'toolCall') ? 'toolUse' : reply.stopReason,
  };
}

/** History may name only declared tools, so a call to any other goes through the dispatcher. */
function declaredCall(call: ToolCall, spareId: string, tools: ToolRegistry): ToolCall {
  const id = call.id || spareId;
  if (tools.declared.some(({ name }) => name === call.name)) return { ...call, id };
  return { ...call, id, name: DISPATCHER, arguments: { name: call.name, args: JSON.stringify(call.arguments) } };
}
