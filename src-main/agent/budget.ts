import type { ModelFailure } from '../models/failure.ts';
import { type Context, type Model, modelId } from '../models/types.ts';
import { Refusal } from '../protocol/frames.ts';
import { BYTES_PER_TOKEN, messagesFor, type Sent, tokensIn } from './context.ts';
import { type Cuts, isAssistant, isPrompt, isUser, type PromptBody, type Transcript } from './entries.ts';
import { newPrompt, type Sections } from './prompt.ts';

/** Cutting well below the limit lets many requests share the new prefix before the next cut. */
const CUT_TO = 0.6;
const MAX_RESULT_BYTES = 50_000;
const MAX_OVERFLOWS = 4;

const replyRoom = (window: number) => Math.min(20_000, Math.floor(window / 4));
const inputLimit = (window: number) => window - replyRoom(window);

/** The most of one tool result, and of one message, that goes to the model. The rest becomes a file. */
export const resultBytes = (window: number) =>
  Math.min(MAX_RESULT_BYTES, Math.floor(inputLimit(window) * 0.2 * BYTES_PER_TOKEN));
export const messageBytes = (window: number) => Math.floor(inputLimit(window) * 0.4 * BYTES_PER_TOKEN);

export interface BudgetOptions {
  transcript: Transcript;
  tools: NonNullable<Context['tools']>;
  sections(contextWindow: number): Sections;
}

/** Keeps one turn's requests inside the model's window. The transcript loses nothing: a cut only changes what is sent. */
export function createBudget({ transcript, tools, sections }: BudgetOptions) {
  const { entries } = transcript;
  const toolTokens = tokensIn(JSON.stringify(tools));
  let overflows = 0;
  /** A new prompt is stored only once its model has answered, so that a failed fallback changes nothing. */
  let proposed: { model: string; prompt: PromptBody } | undefined;

  function view(prompt: PromptBody, promptAt = entries.length) {
    const sent = messagesFor(transcript, prompt, promptAt);
    return {
      prompt,
      sent,
      tokens: sent.reduce((sum, { tokens }) => sum + tokens, toolTokens + tokensIn(prompt.system)),
    };
  }

  function current(model: Model) {
    if (proposed?.model === modelId(model)) return view(proposed.prompt);
    if (!entries.some(isPrompt)) transcript.append(newPrompt(sections(model.contextWindow)));
    const promptAt = entries.findLastIndex(isPrompt);
    return view(entries[promptAt] as PromptBody, promptAt);
  }

  /** First old tool output goes, then whole turns from the start, and last the newest tool output. */
  function cut({ contextWindow }: Model, before: PromptBody, target: number, limit: number) {
    const { thinkingRefusedThroughId, imagesRefusedThroughId } = before;
    const base = { ...newPrompt(sections(contextWindow)), thinkingRefusedThroughId, imagesRefusedThroughId };
    let best = view(base);
    if (best.tokens <= target) return best;

    const newest = best.sent.findLastIndex(({ entry }) => isUser(entry) || isAssistant(entry));
    best = view({ ...base, window: contextWindow, prunedThroughId: best.sent[newest - 1]?.entry.id });
    let remaining = best.tokens;
    let firstKept: Sent | undefined;
    for (const each of best.sent) {
      if (isUser(each.entry) && !each.entry.steering) {
        firstKept = each;
        if (remaining <= target) break;
      }
      remaining -= each.tokens;
    }
    if (firstKept !== best.sent[0]) best = view({ ...best.prompt, firstKeptId: firstKept?.entry.id });
    return best.tokens <= limit ? best : view({ ...best.prompt, prunedThroughId: best.sent.at(-1)?.entry.id });
  }

  function propose(model: Model, prompt: PromptBody): true {
    proposed = { model: modelId(model), prompt };
    return true;
  }

  return {
    prepare(model: Model): { context: Context; maxTokens: number; inputTokens: number } {
      const window = model.contextWindow;
      const limit = inputLimit(window);
      let now = current(model);
      const cutForSmallerModel = (now.prompt.window ?? window) < window;
      if (now.tokens > limit || cutForSmallerModel) {
        const next = cut(model, now.prompt, limit * CUT_TO, limit);
        if (next.tokens > limit) {
          const sizes = `about ${next.tokens.toLocaleString('en')} tokens, and ${model.name} has room for ${limit.toLocaleString('en')}`;
          throw new Refusal(
            `This turn needs ${sizes}. Send something shorter, or choose a model with a larger window.`,
          );
        }
        propose(model, next.prompt);
        now = next;
      }
      return {
        inputTokens: now.tokens,
        context: { systemPrompt: now.prompt.system, tools, messages: now.sent.map(({ message }) => message) },
        maxTokens: Math.max(replyRoom(window), window - Math.ceil(now.tokens * 1.2)),
      };
    },

    /** A refusal that comes from the history would come again on every turn, so the history is mended. */
    mend(failure: ModelFailure, model: Model): boolean {
      const now = current(model);
      if (failure.kind === 'overflow' && overflows++ < MAX_OVERFLOWS) {
        const next = cut(model, now.prompt, now.tokens / 2, now.tokens * 0.9);
        return next.tokens < now.tokens * 0.95 && propose(model, next.prompt);
      }
      // llama.cpp refuses an image with a 500.
      if (failure.kind !== 'rejected' && failure.kind !== 'passing') return false;
      const reason = failure.detail.replaceAll(model.id, '');
      const holds = (type: string) =>
        now.sent.some(
          ({ message: { content } }) => Array.isArray(content) && content.some((block) => block.type === type),
        );
      const without = (key: keyof Cuts) =>
        propose(model, { ...newPrompt(sections(model.contextWindow), now.prompt), [key]: entries.at(-1)?.id });
      if (/signature|thinking.{0,3} block|encrypted.content/i.test(reason) && holds('thinking'))
        return without('thinkingRefusedThroughId');
      return /image|media.type|multimodal/i.test(reason) && holds('image') && without('imagesRefusedThroughId');
    },

    /** The model has answered: what was changed for it now holds for later requests, and the owner is told. */
    commit(model: Model): void {
      const prompt = proposed?.model === modelId(model) ? proposed.prompt : undefined;
      const before = entries.findLast(isPrompt);
      proposed = undefined;
      if (!prompt) return;
      transcript.append(prompt);
      const tell = (text: string) => transcript.append({ type: 'notice', level: 'info', text });
      if (prompt.firstKeptId && !before?.firstKeptId)
        tell(
          `This chat has outgrown ${model.name}, which no longer sees its oldest messages. They are all still here.`,
        );
      if (prompt.imagesRefusedThroughId !== before?.imagesRefusedThroughId)
        tell(`${model.name} could not take an image, so it goes on without the images so far.`);
    },
  };
}
