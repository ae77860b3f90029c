import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { createGateway } from '../../src-main/gateway/gateway.ts';
import { createClient } from '../../src-main/protocol/client.ts';
import { events } from '../../src-main/protocol/events.ts';
import { methods } from '../../src-main/protocol/methods.ts';
import { ROOT, startHeadless } from './headless.ts';
import { createHome } from './home.ts';
import { startModelServer } from './model-server.ts';

export async function modelServer(options = {}) {
  const model = await startModelServer(options);
  onTestFinished(model.close);
  return model;
}

/** A signed-in WebSocket client that records events, and holds every event and result to its schema. */
export async function signIn(home, scopes = ['operator.admin']) {
  const socket = new WebSocket(home.url.replace('http', 'ws'));
  const frames = [];
  const client = createClient((frame) => socket.send(JSON.stringify(frame)));
  socket
    .on('message', (data) => client.receive(frames[frames.push(JSON.parse(data)) - 1]))
    .on('close', client.disconnected);
  await once(socket, 'message');
  await client.signIn({
    token: home.token,
    scopes,
    client: { id: 'test', version: '1', platform: 'test', mode: 'test' },
  });
  const seen = (name) => frames.filter(({ event }) => event === name).map(({ payload }) => payload);
  onTestFinished(() => {
    socket.terminate();
    for (const [name, schema] of Object.entries(events)) for (const payload of seen(name)) schema.parse(payload);
  });

  const call = async (method, params = {}) => methods[method].output.parse(await client.request(method, params));
  return {
    socket,
    frames,
    seen,
    call,
    on: client.on,
    /** Sends a message and returns the reply. */
    say: async (message, more = {}) =>
      (await call('agent', { message, idempotencyKey: randomUUID(), ...more })).summary,
    /** Sends a message and returns its run's id. */
    send: async (message, more = {}) =>
      (await call('chat.send', { sessionKey: 'main', message, idempotencyKey: randomUUID(), ...more })).runId,
    async ended(runId) {
      const end = () => seen('chat').find((event) => event.runId === runId && event.state !== 'delta');
      await expect.poll(end).toBeDefined();
      return end();
    },
    /** The chat as lines of "role: text". */
    lines: async (sessionKey = 'main') =>
      (await call('chat.history', { sessionKey })).messages.map(
        ({ role, content }) =>
          `${role}: ${content.map((block) => block.text ?? `<${block.name ?? block.type}>`).join('')}`,
      ),
    /** Gives this answer to every question from now on. Returns the function that stops. */
    answerAll: (decision) =>
      client.on('exec.approval.requested', ({ id }) => call('exec.approval.resolve', { id, decision })),
    asked: () => seen('exec.approval.requested').map(({ request }) => request),
  };
}

/**
 * A running gateway with a scripted model, and a client of it. `config` may be a function of the model server.
 * With `separate`, it is the built program in its own process, which `restart('SIGKILL')` can crash.
 */
export async function startLimpet({
  config = {},
  firstRun = false,
  separate = false,
  env = {},
  tools = [],
  scopes = undefined,
} = {}) {
  const model = await modelServer();
  const home = await createHome({
    model: firstRun ? undefined : model,
    config: typeof config === 'function' ? config(model) : config,
  });
  Object.assign(home.env, env);
  const path = (name) => resolve(home.workspace, name);
  const sessions = join(home.home, 'agents', 'main', 'sessions');

  const limpet = {
    model,
    home,
    path,
    read: (name) => readFileSync(path(name), 'utf8'),
    write(name, content, options = {}) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), content, options);
      return path(name);
    },
    transcriptPaths: () => readdirSync(sessions).map((name) => join(sessions, name)),
    post: (route, body, headers = {}) =>
      fetch(home.url + route, {
        method: 'POST',
        body: JSON.stringify(body),
        headers: { authorization: `Bearer ${home.token}`, ...headers },
      }),
    /** Has the model make one tool call, and returns what the model was told. */
    async use(name, args) {
      model.next({ calls: [[name, args]] });
      await limpet.say('go');
      return model.lastText();
    },
    async start() {
      if (separate) limpet.process = await startHeadless(home);
      else {
        limpet.gateway = createGateway({ home: home.home, appRoot: ROOT, env: home.env, tools });
        await limpet.gateway.start();
      }
      Object.assign(limpet, await signIn(home, scopes));
    },
    stop: (signal = 'SIGTERM') => (separate ? limpet.process.stop(signal) : limpet.gateway.close()),
    async restart(signal = undefined) {
      await limpet.stop(signal);
      await limpet.start();
    },
  };
  onTestFinished(async () => {
    await limpet.stop();
    await home.remove();
  });
  await limpet.start();
  return limpet;
}

/** A promise that the test settles by hand. */
export const gate = () => Promise.withResolvers();

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

export const withWindow = (contextWindow) => ({
  models: { providers: { mock: { models: [{ id: 'mock-1', name: 'Mock', contextWindow }] } } },
});

export async function needsSandbox({ call }, { skip }) {
  await expect.poll(async () => (await call('status')).sandbox).not.toBeNull();
  const { backend, reason } = (await call('status')).sandbox;
  skip(backend === 'none', `There is no sandbox. ${reason}`);
}
