import { LLMock } from '@copilotkit/aimock';
import { expect, onTestFinished, test } from 'vitest';
import { startLimpet } from '../support/limpet.ts';

async function aimock() {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  await mock.start();
  onTestFinished(() => mock.stop());
  return mock;
}

const PROVIDERS = [
  ['anthropic', 'claude-sonnet-5-6', '', '/v1/messages'],
  ['openai', 'gpt-6.1-terra', '/v1', '/v1/responses'],
  ['google', 'gemini-flash-latest', '/v1beta', ':streamGenerateContent'],
  ['openrouter', 'openai/gpt-4o', '/api/v1', '/chat/completions'],
  ['openrouter', 'anthropic/claude-sonnet-5.6', '/v1', '/v1/'],
  ['azure', 'my-deployment', '/openai/v1', '/responses'],
  ['amazon-bedrock', 'global.anthropic.claude-sonnet-5-5', '', '/converse-stream'],
  ['ollama', 'qwen3:8b', '', '/api/chat'],
  ['custom', 'some-model', '/v1', '/v1/chat/completions'],
];

// The built program, because each provider's SDK is a lazy chunk there.
test.for(PROVIDERS)(
  '%s (%s) is connected, streams, and completes a tool loop',
  async ([provider, model, base, route]) => {
    const mock = await aimock();
    mock.on({ hasToolResult: true }, { content: 'My name is Limpet, says the file.' });
    const finishReason = provider === 'google' ? 'stop' : undefined;
    mock.onMessage('your name', { toolCalls: [{ name: 'read', arguments: '{"path":"IDENTITY.md"}' }], finishReason });
    mock.onMessage('Say OK', { content: 'OK' });
    const limpet = await startLimpet({
      firstRun: true,
      separate: true,
      env: { AWS_BEDROCK_FORCE_HTTP1: '1', AWS_EC2_METADATA_DISABLED: 'true' },
    });

    const connected = await limpet.call('models.connect', {
      provider,
      model,
      baseUrl: mock.url + base,
      apiKey: 'made-up-key-for-tests',
    });
    expect(connected.model).toBe(`${provider}/${model}`);
    expect(await limpet.say('What is your name?')).toBe('My name is Limpet, says the file.');
    expect(limpet.seen('chat').some(({ state }) => state === 'delta')).toBe(true);
    expect(mock.getLastRequest().path).toContain(route);
    expect(JSON.stringify(mock.getLastRequest().body)).toMatch(/"role":"tool".{0,200}Name: Limpet/);
  },
);

test('a chat with tool calls goes on from one provider to the next', async () => {
  const mock = await aimock();
  mock.onMessage('And now', (request) => ({
    content: `${request.model} sees ${request.messages.filter(({ role }) => role === 'tool').length}`,
  }));
  const key = { apiKey: 'made-up' };
  const providers = {
    anthropic: { ...key, baseUrl: mock.url },
    openai: { ...key, baseUrl: `${mock.url}/v1` },
    google: { ...key, baseUrl: `${mock.url}/v1beta` },
  };
  const { use, say } = await startLimpet({ config: { models: { providers } } });
  await use('read', { path: 'IDENTITY.md' });
  for (const id of ['anthropic/claude-sonnet-5-6', 'openai/gpt-6.1-terra', 'google/gemini-flash-latest']) {
    await say(`/model ${id}`);
    expect(await say('And now?')).toBe(`${id.split('/')[1]} sees 1`);
  }
});
