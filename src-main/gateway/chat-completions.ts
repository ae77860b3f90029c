import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import type { Input } from '../agent/history.ts';
import type { TurnEvent } from '../agent/turn.ts';
import { textOf } from '../models/types.ts';
import { DEFAULT_AGENT, fullKey, ONE_OFF_PREFIX } from '../protocol/keys.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Attachment } from '../protocol/shapes.ts';
import type { Outcome } from '../sessions/inbox.ts';
import { HttpError, hangUpOf, readJson, sendJson } from './http.ts';
import type { Parts } from './parts.ts';

const KEEP_ALIVE_MS = 15_000;
const MAX_INSTRUCTION_CHARS = 100_000;
const OUR_MODELS = new RegExp(`^(limpet|openclaw)([/:](default|${DEFAULT_AGENT}))?$`, 'i');

const Part = z.object({
  type: z.string(),
  text: z.string().optional(),
  image_url: z.object({ url: z.string() }).optional(),
});
const Message = z.object({
  role: z.string(),
  content: z
    .union([z.string().transform((text): z.infer<typeof Part>[] => [{ type: 'text', text }]), z.array(Part)])
    .nullish()
    .transform((parts) => parts ?? []),
});
type Message = z.infer<typeof Message>;
const Body = z.object({
  model: z.string().max(200).default('limpet'),
  messages: z.array(Message),
  user: z.string().max(400).nullish(),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
});

const finishReason = ({ cutOff }: Outcome) => (cutOff ? 'length' : 'stop');
const invalid = (message: string) => new HttpError(400, 'invalid_request_error', message);

export const listModels = (response: ServerResponse) =>
  sendJson(response, 200, {
    object: 'list',
    data: ['limpet', 'openclaw'].map((id) => ({ id, object: 'model', created: 0, owned_by: 'limpet' })),
  });

/** `POST /v1/chat/completions`: a whole turn, tools included, as one completion. */
export async function chatCompletions(
  { sessions }: Parts,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const hangUp = hangUpOf(response);
  const body = await readJson(request, LIMITS.payloadBytes, Body);
  if (!OUR_MODELS.test(body.model))
    throw new HttpError(404, 'invalid_request_error', `The model must be "limpet" or "openclaw", not "${body.model}".`);
  const named =
    request.headers['x-openclaw-session-key']?.toString().slice(0, 512) || (body.user && `openai-user:${body.user}`);
  const id = `chatcmpl-${randomUUID()}`;
  const key = named ? fullKey(named) : ONE_OFF_PREFIX + id;
  const head = { id, created: Math.floor(Date.now() / 1000), model: body.model };

  const input = toInput(id, body.messages, !named);
  const stream = body.stream ? openStream(response, head) : undefined;
  const receipt = sessions.submit(key, input, stream?.onEvent);
  hangUp.addEventListener('abort', () => void sessions.chats.stop(key, id));
  const outcome = await receipt.outcome;
  const { input: read, output } = outcome.usage;
  const usage = { prompt_tokens: read, completion_tokens: output, total_tokens: read + output };

  if (outcome.status === 'error' && !response.headersSent) throw new HttpError(502, 'api_error', outcome.text);
  if (stream) return stream.end(outcome, body.stream_options?.include_usage ? usage : undefined);
  const choice = {
    index: 0,
    message: { role: 'assistant', content: outcome.text },
    finish_reason: finishReason(outcome),
  };
  sendJson(response, 200, { ...head, object: 'chat.completion', choices: [choice], usage });
}

/** A named session has its own history. A one-off call has only what the request brings. */
function toInput(id: string, messages: Message[], oneOff: boolean): Input {
  const isSystem = ({ role }: Message) => role === 'system' || role === 'developer';
  const conversation = messages.filter((message) => !isSystem(message));
  const last = conversation.pop();
  if (last?.role !== 'user') throw invalid('The last message must be from the user.');
  const instructions = messages
    .filter(isSystem)
    .map(({ content }) => textOf(content))
    .join('\n\n');
  if (instructions.length > MAX_INSTRUCTION_CHARS) throw invalid('The system messages are over 100,000 characters.');
  const earlier = conversation.map(({ role, content }) => `<${role}>\n${textOf(content)}\n</${role}>\n`).join('');
  const text = (oneOff && earlier ? `The conversation so far:\n${earlier}\n` : '') + textOf(last.content);
  const attachments = last.content.filter(({ type }) => type !== 'text').map(toAttachment);
  if (attachments.length > LIMITS.attachments) throw invalid(`A message takes at most ${LIMITS.attachments} images.`);
  return { kind: 'message', id, text, instructions, attachments };
}

function toAttachment({ image_url: image }: z.infer<typeof Part>): Attachment {
  const [prefix, extension] = /^data:image\/(\w+);base64,/.exec(image?.url ?? '') ?? [];
  if (!image || !prefix) throw invalid('A content part must be text, or an image_url that is a base64 data URL.');
  return { fileName: `image.${extension}`, mimeType: `image/${extension}`, content: image.url.slice(prefix.length) };
}

/** The headers wait for the first text, so that an early failure can still have its own status. */
function openStream(response: ServerResponse, head: object) {
  /** Of the reply being written: what the caller has, which cannot be taken back. */
  let sent = '';
  let gap = '';

  function write(line: string): void {
    if (!response.headersSent) {
      response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' });
      delta({ role: 'assistant', content: '' });
    }
    response.write(`${line}\n\n`);
  }
  const chunk = (rest: object) =>
    write(`data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...rest })}`);
  const delta = (change: object, reason: string | null = null) =>
    chunk({ choices: [{ index: 0, delta: change, finish_reason: reason }] });
  const keepAlive = setInterval(() => write(': working'), KEEP_ALIVE_MS);
  response.once('close', () => clearInterval(keepAlive));

  /** After a retry the reply starts again. If it takes the same course, the caller never notices. */
  function advance(text: string, whole: boolean): void {
    if (text === sent || (!whole && sent.startsWith(text))) return;
    const continues = text.startsWith(sent);
    delta({
      content: continues ? gap + text.slice(sent.length) : `\n\n[The reply broke off, and starts again.]\n\n${text}`,
    });
    [sent, gap] = [text, ''];
  }

  return {
    onEvent(event: TurnEvent): void {
      if (event.type === 'draft') advance(textOf(event.content), false);
      if (event.type !== 'usage') return;
      advance(textOf(event.reply.content), true);
      if (sent && event.reply.stopReason === 'toolUse') [sent, gap] = ['', '\n\n'];
    },

    end(outcome: Outcome, usage: object | undefined): void {
      const { status, text } = outcome;
      clearInterval(keepAlive);
      if (status === 'error') write(`data: ${JSON.stringify({ error: { type: 'api_error', message: text } })}`);
      else {
        // A chat command has an answer but no draft.
        if (status === 'ok') advance(text, true);
        delta({}, finishReason(outcome));
        if (usage) chunk({ choices: [], usage });
      }
      response.end('data: [DONE]\n\n');
    },
  };
}
