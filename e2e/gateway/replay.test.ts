import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../support/home.ts';
import { startLimpet } from '../support/limpet.ts';

const READ = { path: 'IDENTITY.md' };

/** A server that records request bodies, and answers each with the next script: a list of events, or a refusal. */
async function rawProvider(scripts, asLine) {
  const bodies = [];
  const server = await listen(async (request, response) => {
    bodies.push(await json(request));
    const script = scripts.shift();
    if (script.error)
      return response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify(script));
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(script.map(asLine).join(''));
  });
  onTestFinished(server.close);
  return { url: server.url, bodies };
}

function anthropicReply(blocks, stop = 'end_turn') {
  const events = blocks.flatMap(({ signature, thinking, text, call }, index) => {
    const [start, ...deltas] = call
      ? [
          { type: 'tool_use', id: call, name: 'read', input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(READ) },
        ]
      : text
        ? [
            { type: 'text', text: '' },
            { type: 'text_delta', text },
          ]
        : [
            { type: 'thinking', thinking: '' },
            { type: 'thinking_delta', thinking },
            { type: 'signature_delta', signature },
          ];
    return [
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  const message = { id: 'msg', model: 'claude-sonnet-4-6', usage: { input_tokens: 1000, output_tokens: 1 } };
  const end = stop
    ? [{ type: 'message_delta', delta: { stop_reason: stop }, usage: { output_tokens: 100 } }, { type: 'message_stop' }]
    : [];
  return [{ type: 'message_start', message }, ...events, ...end];
}

async function withAnthropic(scripts) {
  const { url, bodies } = await rawProvider(
    scripts,
    (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
  );
  const config = {
    agents: { defaults: { model: 'anthropic/claude-sonnet-4-6' } },
    models: { providers: { anthropic: { baseUrl: url, apiKey: 'made-up' } } },
  };
  const signatures = (index) =>
    bodies
      .at(index)
      .messages.flatMap(({ content }) => content)
      .flatMap((block) => (block.type === 'thinking' ? [[block.thinking, block.signature]] : []));
  return { limpet: await startLimpet({ config }), bodies, signatures };
}

test('signed thinking replays unchanged, even empty; a cut one never does, nor any to another model', async () => {
  const done = () => anthropicReply([{ text: 'Done.' }]);
  const { limpet, signatures, bodies } = await withAnthropic([
    anthropicReply([{ thinking: 'Broken', signature: 'half-a-sig' }], null),
    anthropicReply([{ thinking: '', signature: 'sig-empty' }, { call: 'toolu_1' }], 'tool_use'),
    anthropicReply(
      [{ thinking: 'So.', signature: 'sig-whole' }, { text: 'Read.' }, { thinking: 'And', signature: 'sig-cu' }],
      'max_tokens',
    ),
    done(),
    done(),
  ]);
  expect(await limpet.say('read it')).toBe('Read.');
  await limpet.restart();
  await limpet.say('again');
  expect(signatures(-1)).toEqual([
    ['', 'sig-empty'],
    ['So.', 'sig-whole'],
  ]);
  expect(JSON.stringify(bodies.at(-1))).toContain('cache_control');
  expect((await limpet.call('sessions.list')).sessions[0].cost).toBeCloseTo(3 * (0.003 + 0.0015), 6);
  await limpet.say('/model anthropic/claude-opus-4-6');
  await limpet.say('once more');
  expect(signatures(-1)).toEqual([]);
});

test('a refused signature gets one cleaned retry, and stays out afterwards', async () => {
  const refusal = {
    error: { type: 'invalid_request_error', message: 'messages.1.content.0: Invalid `signature` in `thinking` block' },
  };
  const thought = (signature) => anthropicReply([{ thinking: 'Hm.', signature }, { text: 'Yes.' }]);
  const { limpet, signatures, bodies } = await withAnthropic([
    thought('stale'),
    refusal,
    thought('fresh'),
    refusal,
    refusal,
  ]);
  await limpet.say('one');
  expect(await limpet.say('two')).toBe('Yes.');
  expect([signatures(1), signatures(2)]).toEqual([[['Hm.', 'stale']], []]);
  await expect(limpet.say('three')).rejects.toThrow('Invalid `signature`');
  expect([signatures(3), bodies.length]).toEqual([[['Hm.', 'fresh']], 5]);
});

test("DeepSeek's reasoning, and a Gemini signature behind an OpenAI-style address, come back after a restart", async () => {
  const limpet = await startLimpet();
  const extra = { extra_content: { google: { thought_signature: 'c2lnbmVk' } } };
  limpet.model.next({
    thinking: 'I should read it.',
    calls: [
      ['read', READ, extra],
      ['read', READ],
    ],
  });
  await limpet.say('go');
  await limpet.restart();
  await limpet.say('more');
  for (const { messages } of limpet.model.requests.slice(1)) {
    expect(messages[2].reasoning_content).toBe('I should read it.');
    expect(messages[2].tool_calls.map((call) => call.extra_content)).toEqual([extra.extra_content, undefined]);
  }
});

test("Gemini's own API gets its signature back after a restart", async () => {
  const reply = (part) => [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  const scripts = [
    reply({ functionCall: { name: 'read', args: READ }, thoughtSignature: 'c2lnbmVk' }),
    reply({ text: 'Read.' }),
    reply({ text: 'More.' }),
  ];
  const { url, bodies } = await rawProvider(scripts, (event) => `data: ${JSON.stringify(event)}\n\n`);
  const limpet = await startLimpet({
    config: {
      agents: { defaults: { model: 'google/gemini-3.5-flash' } },
      models: { providers: { google: { baseUrl: url, apiKey: 'made-up' } } },
    },
  });
  await limpet.say('go');
  await limpet.restart();
  expect(await limpet.say('more')).toBe('More.');
  for (const body of bodies.slice(1)) expect(body.contents[1].parts[0].thoughtSignature).toBe('c2lnbmVk');
});

test('tool schemas reach the model in a form that every provider takes', async () => {
  const parameters = {
    type: 'object',
    allOf: [{ properties: { name: { type: ['string', 'null'], not: { const: '' } } }, required: ['name'] }],
    properties: {
      rows: {
        type: 'array',
        items: {
          type: 'object',
          patternProperties: { '^x': {} },
          properties: { size: { anyOf: [{ type: 'null' }, { type: 'integer' }] } },
        },
      },
    },
  };
  const { say, model } = await startLimpet({ tools: [{ name: 'odd', description: 'Odd.', common: true, parameters }] });
  await say('hi');
  expect(model.requests[0].tools.find((tool) => tool.function.name === 'odd').function.parameters).toEqual({
    type: 'object',
    properties: {
      name: { type: 'string' },
      rows: { type: 'array', items: { type: 'object', properties: { size: { type: 'integer' } } } },
    },
    required: ['name'],
  });
  expect(JSON.stringify(model.requests[0].tools)).not.toMatch(/\$schema|anyOf|additionalProperties|propertyNames/);
});
