import { expect, test } from 'vitest';
import { KNOWN } from './known.ts';
import { openProvider } from './provider.ts';
import { isLocal } from './servers.ts';

test("each default model is in pi's catalogue, with a price, and each sign-in exists", async () => {
  for (const [id, { load, defaultModel, signIn }] of KNOWN) {
    const provider = await load?.();
    if (defaultModel)
      expect(provider.getModels().find((model) => model.id === defaultModel)?.cost.input, id).toBeGreaterThan(0);
    if (signIn) expect(provider.auth.oauth, id).toBeDefined();
  }
});

test('addresses on this computer or network count as local', () => {
  const local = [
    'http://localhost:1',
    'http://[::1]',
    'http://192.168.1.5',
    'http://172.20.0.1',
    'http://gpu-box:8080',
    'http://mac.local',
  ];
  const hosted = ['https://api.example.com', 'http://172.32.0.1', 'https://10.example.com', ''];
  expect([...local, ...hosted].filter(isLocal)).toEqual(local);
});

test("a model that is newer than the catalogue goes to its provider's usual API", async () => {
  const provider = await openProvider('openrouter', { models: [] }, undefined, {});
  expect(await provider.model('new/model')).toMatchObject({
    api: 'openai-completions',
    baseUrl: 'https://openrouter.ai/api/v1',
  });
});
