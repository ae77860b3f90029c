import fc from 'fast-check';
import JSON5 from 'json5';
import { expect, test } from 'vitest';
import { editConfigText } from './edit.ts';
import { leaves, valueAt } from './outline.ts';
import { parseConfig } from './parse.ts';

const problemsIn = (text, env = {}) => parseConfig(text, env).problems.map(({ message }) => message);

test('the defaults are safe', () => {
  const { config, problems } = parseConfig('// nothing yet\n', {});
  expect(config.gateway).toMatchObject({ port: 18_789, bind: 'loopback', auth: { mode: 'token' } });
  expect(problems).toEqual([]);
});

test('a config written for OpenClaw as well has no problems', () => {
  const text = `{
    gateway: { port: 18789, auth: { mode: "token", token: "a-long-test-token" }, http: { endpoints: { chatCompletions: { enabled: true } } } },
    agents: { defaults: { model: { primary: "mock/mock-1" } } },
    memory: { search: { provider: "none" } },
    models: { providers: { mock: { baseUrl: "http://127.0.0.1:19100/v1", apiKey: "sk-test", api: "openai-completions",
      models: [{ id: "mock-1", name: "Mock", contextWindow: 200000, maxTokens: 8192 }] } } },
  }`;
  expect(problemsIn(text)).toEqual([]);
});

test.for([
  ['{gatway: {}}', 'gatway: did you mean "gateway"?'],
  ['{gateway: {Port: 1}}', 'gateway.Port: did you mean "port"?'],
  ['{port: 1}', 'port: Limpet has no such setting. Did you mean gateway.port?'],
  ['{gateway: {port: "80"}}', 'gateway.port: expected number, received string. Remove the quotes'],
  ['{gateway: {bind: "loopbak"}}', 'gateway.bind: did you mean "loopback"?'],
  ['{agents: {defaults: {model: "gpt"}}}', 'agents.defaults.model: expected provider/model'],
  ['{agents: {defaults: {model: {fallbacks: ["a/b", 5]}}}}', 'agents.defaults.model.fallbacks[1]: expected string'],
  ['{models: {providers: {x: {models: [{}]}}}}', 'models.providers.x.models[0].id: expected string'],
])('%s names the key and the fix', ([text, message]) => {
  expect(problemsIn(text)).toEqual([expect.stringContaining(message)]);
});

test('variables expand, and an unset one is named', () => {
  const text = JSON.stringify({ models: { providers: { x: { apiKey: '$' + '{MY_KEY}' } } } });
  expect(parseConfig(text, { MY_KEY: '$&k' }).config.models.providers.x.apiKey).toBe('$&k');
  expect(parseConfig(text, {}).brokenProviders.get('x')).toContain('MY_KEY is not set');
});

test('any value at any key costs at most its own part', () => {
  const paths = leaves()
    .map(([key]) => key.replace('<id>', 'x').replace('[]', '.0').split('.'))
    .filter(([first]) => first !== 'desktop');
  const nest = (path, value) => path.reduceRight((inner, key) => (key === '0' ? [inner] : { [key]: inner }), value);
  fc.assert(
    fc.property(fc.constantFrom(...paths), fc.integer({ min: 1, max: 7 }), fc.jsonValue(), (path, depth, value) => {
      const text = JSON.stringify({ ...nest(path.slice(0, depth), value), desktop: { hotkey: 'kept' } });
      expect(parseConfig(text, {}).config.desktop.hotkey).toBe('kept');
    }),
    { numRuns: 500 },
  );
});

test('an edit reads back as written, and keeps the comments and other keys', () => {
  const starts = [
    '',
    '// note',
    '{} // note',
    '{a: 1, // note\n}',
    "// note\r\n{ 'a': 1, agents: {defaults: {model: 'p/m'}}, }",
    '{\n\t"a": 1 // note\n}',
  ];
  const path = fc.constantFrom(
    ['desktop', 'hotkey'],
    ['agents', 'defaults', 'model', 'fallbacks'],
    ['models', 'providers', 'a.b-c', 'baseUrl'],
  );
  const value = fc.oneof(fc.string({ unit: 'binary' }), fc.string(), fc.integer(), fc.boolean(), fc.array(fc.string()));
  fc.assert(
    fc.property(fc.constantFrom(...starts), path, value, (start, at, written) => {
      const text = editConfigText(start, [[at, written]]);
      expect(valueAt(JSON5.parse(text), at)).toEqual(written);
      expect(text.includes('// note')).toBe(start !== '');
      const removed = JSON5.parse(editConfigText(text, [[at, undefined]]));
      expect([valueAt(removed, at), removed.a]).toEqual([undefined, start.includes('1') ? 1 : undefined]);
      if (start.includes('p/m')) expect(parseConfig(text, {}).config.agents.defaults.model.primary).toBe('p/m');
    }),
  );
});

// After a change to the schema, run: npx vitest run src-main/config -u
test('the reference page follows the schema', async () => {
  const cell = (value) => (value === undefined || value.length === 0 ? '' : `\`${JSON.stringify(value)}\``);
  const choices = (options) =>
    options?.length > 1 ? ` One of ${options.map((option) => `\`${option}\``).join(', ')}.` : '';
  const rows = leaves().map(
    ([key, node]) => `| \`${key}\` | ${cell(node.default)} | ${node.description}${choices(node.enum)} |`,
  );
  const head = [
    '# Every setting',
    '',
    'Made from the schema in `src-main/config/schema.ts`. [Configuration](configuration.md) explains the file.',
    '',
  ];
  await expect([...head, '| Key | Default | Meaning |', '|---|---|---|', ...rows, ''].join('\n')).toMatchFileSnapshot(
    '../../docs/settings.md',
  );
});
