import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const TOKEN = 'a-long-test-token';

export async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { server, port, url: `http://127.0.0.1:${port}`, close };
}

export async function freePort() {
  const { port, close } = await listen();
  await close();
  return port;
}

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function merge(base, extra) {
  if (!isObject(base) || !isObject(extra)) return extra;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(extra).map(([key, value]) => [key, merge(base[key], value)])),
  };
}

/**
 * A throwaway user with a Limpet folder, and an environment that holds none of the real user's keys.
 * With `model` (a model server) it is ready to chat; without, it is at first run. `config` is merged into the settings.
 * The search for Ollama and LM Studio goes to a loopback server that has neither.
 */
export async function createHome({ model = undefined, config = {} } = {}) {
  const user = realpathSync(mkdtempSync(join(tmpdir(), 'limpet-')));
  const home = join(user, '.limpet');
  const port = await freePort();
  const nothing = await listen((_request, response) => response.writeHead(404).end());
  const cost = { input: 3, output: 15 };
  const mock = {
    baseUrl: model?.url,
    apiKey: 'sk-made-up-for-tests',
    models: [{ id: 'mock-1', name: 'Mock', contextWindow: 200_000, cost }],
  };
  const base = merge(
    {
      gateway: { port, auth: { token: TOKEN } },
      models: { providers: { ollama: { baseUrl: nothing.url }, lmstudio: { baseUrl: `${nothing.url}/v1` } } },
    },
    model ? { agents: { defaults: { model: { primary: 'mock/mock-1' } } }, models: { providers: { mock } } } : {},
  );
  const configPath = join(home, 'limpet.json');
  /** Writes the settings afresh: the base, with these merged in. */
  const configure = (extra) => writeFileSync(configPath, JSON.stringify(merge(base, extra), null, 2));
  mkdirSync(home);
  configure(config);

  return {
    user,
    home,
    workspace: join(home, 'workspace'),
    configPath,
    configure,
    port,
    token: TOKEN,
    url: `http://127.0.0.1:${port}`,
    env: {
      PATH: process.env.PATH,
      HOME: user,
      USERPROFILE: user,
      LIMPET_HOME: home,
      LANG: 'C.UTF-8',
      SystemRoot: process.env.SystemRoot ?? '',
    },
    async remove() {
      await nothing.close();
      rmSync(user, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
