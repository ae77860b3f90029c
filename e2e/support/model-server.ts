import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * A scripted model on loopback that speaks OpenAI's chat completions, and refuses the histories that OpenAI refuses.
 *
 * A step is a string, a function of the request's body that returns a step, or an object:
 *   text, thinking     what it says
 *   calls              [[name, args]], where args is an object or raw JSON text
 *   pieceMs            the pause between pieces of text
 *   wait               a promise to wait for before it answers
 *   finish             the finish_reason
 *   cut                drop the connection instead of finishing; `hang` keeps it open and silent
 *   status, error, headers    an HTTP error instead
 */
export async function startModelServer({ key = undefined, models = ['mock-1'], record = true } = {}) {
  const steps = [];
  const model = {
    url: '',
    /** The body of each chat request, oldest first. */
    requests: [],
    /** Answers when no step is queued. */
    otherwise: (_body) => 'OK',
    /** Queues steps, one for each coming request. */
    next: (...more) => steps.push(...more),
    /** The text of the last message in the newest request. */
    lastText: () => textOf(model.requests.at(-1).messages.at(-1)),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  let calls = 0;

  const server = createServer(async (request, response) => {
    const fail = (status, message, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ error: { message } }));
    if (key && request.headers.authorization !== `Bearer ${key}`) return fail(401, 'Incorrect API key provided');
    if (request.url === '/v1/models') return response.end(JSON.stringify({ data: models.map((id) => ({ id })) }));
    if (request.url !== '/v1/chat/completions') return fail(404, 'Not found');

    const body = await json(request).catch(() => undefined);
    if (!body) return;
    if (record) model.requests.push(body);
    const flaw = flawIn(body);
    if (flaw) return fail(400, flaw);
    let step = steps.shift() ?? model.otherwise;
    while (typeof step === 'function') step = await step(body);
    if (typeof step === 'string') step = { text: step };
    await step.wait;
    if (step.status) return fail(step.status, step.error, step.headers);

    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (rest) => response.write(`data: ${JSON.stringify({ id: 'mock', model: body.model, ...rest })}\n\n`);
    const delta = (change, reason = null) => send({ choices: [{ index: 0, delta: change, finish_reason: reason }] });
    if (step.thinking) delta({ reasoning_content: step.thinking });
    for (const piece of step.text?.match(/[\s\S]{1,16}/gu) ?? []) {
      if (response.destroyed) return;
      delta({ content: piece });
      if (step.pieceMs) await sleep(step.pieceMs);
    }
    for (const [index, [name, args, extra]] of (step.calls ?? []).entries()) {
      const text = typeof args === 'string' ? args : JSON.stringify(args);
      delta({
        tool_calls: [{ index, id: `call_${++calls}`, type: 'function', function: { name, arguments: text }, ...extra }],
      });
    }
    if (step.hang) return;
    if (step.cut) return void setTimeout(() => response.destroy(), 30);
    delta({}, step.finish ?? (step.calls ? 'tool_calls' : 'stop'));
    const usage = {
      prompt_tokens: Math.ceil(Number(request.headers['content-length'] ?? 0) / 4),
      completion_tokens: Math.ceil((step.text?.length ?? 40) / 4),
    };
    send({ choices: [], usage });
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  return model;
}

export const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');

function flawIn({ messages, tools = [] }) {
  let open = [];
  for (const message of messages) {
    if (message.role === 'tool') {
      if (!open.includes(message.tool_call_id)) return 'A tool message must answer a preceding tool call';
      open = open.filter((id) => id !== message.tool_call_id);
      continue;
    }
    if (open.length > 0) break;
    if (message.role === 'assistant' && !message.content && !message.tool_calls) return 'An assistant message is empty';
    const stranger = message.tool_calls?.find(
      (call) => !tools.some((tool) => tool.function.name === call.function.name),
    );
    if (stranger) return `The tool ${stranger.function.name} is not declared`;
    open = message.tool_calls?.map((call) => call.id) ?? [];
  }
  return open.length > 0 ? `These tool calls have no result: ${open}` : undefined;
}
