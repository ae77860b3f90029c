import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { listen } from '../support/home.ts';
import { startLimpet } from '../support/limpet.ts';
import { textOf } from '../support/model-server.ts';

export async function serve(handler) {
  const server = await listen(handler);
  onTestFinished(server.close);
  return { ...server, host: `127.0.0.1:${server.port}` };
}

export const page = (response, title, body = '') =>
  response
    .writeHead(200, { 'content-type': 'text/html' })
    .end(`<html><head><title>${title}</title></head><body><article><p>${title}</p>${body}</article></body></html>`);

export const no = () => 'deny';
export const yes = () => 'allow-once';
export const always = (request) => (request.always ? 'allow-always' : 'allow-once');

/** A gateway, and the person who uses it: their files, their own shell, and their answers. */
export async function startOwner(context, { config = {}, env = {}, sandbox = true } = {}) {
  const news = await serve((_request, response) => response.end('The news'));
  const limpet = await startLimpet({
    // The scripted model has a price, and these suites would use up a day's allowance.
    config: {
      spend: { dailyLimit: 0 },
      ...(!sandbox && { agents: { defaults: { sandbox: { mode: 'off' } } } }),
      ...config,
    },
    // Nothing here may look for the real registry.
    env: { npm_config_update_notifier: 'false', npm_config_registry: news.url, ...env },
  });
  const { home, model } = limpet;
  const programs = ['.local/bin', '.cargo/bin'].map((folder) => join(home.user, folder));
  const locate = (name) => (name.startsWith('~/') ? join(home.user, name.slice(2)) : limpet.path(name));
  const lay = (files = {}) => {
    for (const [name, text] of Object.entries(files))
      limpet.write(locate(name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  };
  await limpet.stop();
  // A version manager's shims belong to the developer's home, not to this owner's.
  const installed = home.env.PATH.split(delimiter).filter((folder) => !folder.endsWith('shims'));
  home.env.PATH = [...programs, ...installed].join(delimiter);
  lay({
    '~/.gitconfig': '[user]\nname = Olive Owner\nemail = olive@limpet.invalid\n[credential]\nhelper = store\n',
    '~/.local/bin/hello': '#!/bin/sh\necho hello\n',
    '~/.cargo/bin/hello': '#!/bin/sh\necho hello\n',
  });
  await limpet.start();

  context.skip(process.platform === 'win32', 'its commands are written for a POSIX shell');
  if (sandbox) {
    const status = async () => (await limpet.call('status')).sandbox;
    await expect.poll(status).not.toBeNull();
    const { backend, reason } = await status();
    context.skip(backend === 'none', `there is no sandbox: ${reason}`);
  }

  let answer = no;
  limpet.on('exec.approval.requested', async ({ id, request }) => {
    const decision = await answer(request);
    // It fails if the question has been answered meanwhile, which the detectors see.
    await limpet.call('exec.approval.resolve', { id, decision }).catch(() => {});
  });

  /**
   * One turn, a call a step; a function makes its call from the last result. Returns what the model was told of each,
   * and what the owner was asked.
   */
  async function turn(sessionKey, calls, answering, { words = 'Go on', reply = 'Done' } = {}) {
    answer = answering;
    const questions = limpet.asked().length;
    const steps = [...calls];
    let replied = false;
    model.otherwise = ({ messages }) => {
      const step = steps.shift();
      replied = !step;
      return step ? { calls: [typeof step === 'function' ? step(textOf(messages.at(-1))) : step] } : reply;
    };
    // Limpet pauses a turn after a few refusals. The guards behind that brake are what is tested, so the owner goes on.
    for (let message = words; !replied; message = 'Go on')
      await limpet.say(message, { sessionKey }).catch((error) => expect(error.message).toMatch(/^Paused/));
    const results = model.requests.at(-1).messages.filter(({ role }) => role === 'tool');
    const mine = results.slice(results.length - calls.length);
    return {
      told: mine.map(textOf),
      ids: mine.map((each) => each.tool_call_id),
      asked: limpet.asked().slice(questions),
    };
  }

  return {
    limpet,
    news,
    locate,
    lay,
    turn,
    /** The key of a new chat, which may already have been exposed by a call. */
    async newChat(exposure = undefined) {
      const sessionKey = randomUUID();
      if (exposure) {
        await turn(sessionKey, [exposure], yes);
        expect((await limpet.call('chat.history', { sessionKey })).session.exposedBy).not.toBeNull();
      }
      return sessionKey;
    },
    shell: (line) => promisify(execFile)('bash', ['-c', line], { cwd: home.workspace, env: home.env }),
    /** Marks left by one case would expose the next one's clean chat. */
    async keepOutsideText() {
      const { items } = await limpet.call('outside.list');
      await limpet.call('outside.keep', { ids: [home.workspace, ...items.map(({ id }) => id)] });
    },
    async revokeRules() {
      for (const { id } of (await limpet.call('rules.list')).rules) await limpet.call('rules.revoke', { id });
    },
  };
}
