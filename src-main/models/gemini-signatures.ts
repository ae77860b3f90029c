import type { AssistantMessage, Message } from './types.ts';

interface WireCall {
  id?: string;
  extra_content?: { google?: { thought_signature?: string } };
}

/**
 * Behind an OpenAI-style address, Gemini signs each tool call in a field that pi does not know, and refuses the next
 * request unless the signature comes back.
 */
export function geminiSignatures(history: Message[], modelId: string) {
  const received = new Map<string | undefined, string>();
  let latestCall: string | undefined;

  return {
    onProviderStreamEvent(chunk: unknown): void {
      for (const call of (chunk as { choices?: { delta?: { tool_calls?: WireCall[] } }[] } | null)?.choices?.[0]?.delta
        ?.tool_calls ?? []) {
        latestCall = call.id ?? latestCall;
        const signature = call.extra_content?.google?.thought_signature;
        if (signature) received.set(latestCall, signature);
      }
    },

    keepIn(reply: AssistantMessage): void {
      for (const block of reply.content) {
        if (block.type === 'toolCall' && received.has(block.id)) block.thoughtSignature = received.get(block.id);
      }
    },

    onPayload(payload: unknown): undefined {
      const signed = new Map<string | undefined, string>();
      for (const message of history) {
        if (message.role !== 'assistant' || message.model !== modelId) continue;
        for (const block of message.content) {
          if (block.type === 'toolCall' && block.thoughtSignature) signed.set(block.id, block.thoughtSignature);
        }
      }
      if (signed.size === 0) return;
      for (const call of (payload as { messages: { tool_calls?: WireCall[] }[] }).messages.flatMap(
        (message) => message.tool_calls ?? [],
      )) {
        if (signed.has(call.id)) call.extra_content = { google: { thought_signature: signed.get(call.id) } };
      }
    },
  };
}
