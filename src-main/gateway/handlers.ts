import type { Input } from '../agent/history.ts';
import { settingsForm } from '../config/outline.ts';
import { messageOf, Refusal } from '../protocol/frames.ts';
import { DEFAULT_AGENT, fullKey } from '../protocol/keys.ts';
import type { ParsedParams } from '../protocol/methods.ts';
import { listCommands } from '../sessions/chat-commands.ts';
import { checkSearchEngine } from '../store/database.ts';
import type { Handlers } from './hub.ts';
import type { Parts } from './parts.ts';
import { safetyHandlers } from './safety-handlers.ts';

const OK = { ok: true } as const;

const messageInput = ({
  idempotencyKey: id,
  message: text,
  attachments,
  thinking,
}: ParsedParams<'agent' | 'chat.send'>) => ({ kind: 'message', id, text, attachments, thinking }) satisfies Input;

/** Each method of the protocol, in terms of the parts. */
export function createHandlers(parts: Parts): Handlers {
  const { status, config, providers, setup, workspace, skills, editor, sessions, ready } = parts;
  const { chats } = sessions;
  const start = (key: string, input: Input) => ({
    runId: input.id,
    status: sessions.submit(fullKey(key), input).status,
  });
  const done = async (work: unknown) => {
    await work;
    return OK;
  };

  return {
    async health() {
      const ts = Date.now();
      const failure = await checkSearchEngine().catch(messageOf);
      status.report(
        'search',
        failure ? [{ message: `Part of Limpet's search engine did not load (${failure}). Reinstall Limpet.` }] : [],
      );
      return { ok: !failure, ts, durationMs: Date.now() - ts, defaultAgentId: DEFAULT_AGENT };
    },
    status: status.current,

    'chat.send': (params) => start(params.sessionKey, { ...messageInput(params), replaces: params.replaces }),
    'chat.retry': ({ sessionKey, idempotencyKey }) => start(sessionKey, { kind: 'retry', id: idempotencyKey }),
    'chat.abort': async ({ sessionKey, runId }) => ({ ...OK, ...(await chats.stop(fullKey(sessionKey), runId)) }),
    'chat.history': ({ sessionKey, limit, before }) => chats.history(fullKey(sessionKey), limit, before),
    'chat.image': ({ sessionKey, messageId, index }) => chats.image(fullKey(sessionKey), messageId, index),
    'chat.commands': () => ({ commands: listCommands() }),
    async agent(params, call) {
      const runId = params.idempotencyKey;
      const receipt = sessions.submit(fullKey(params.sessionKey), {
        ...messageInput(params),
        instructions: params.extraSystemPrompt,
      });
      call.acknowledge({ runId, status: 'accepted' });
      const { status: ending, text } = await receipt.outcome;
      if (ending === 'error') throw new Refusal(text, 'UNAVAILABLE');
      return { runId, status: ending, summary: text, result: { payloads: [{ text }] } };
    },

    'sessions.list'({ limit, search }) {
      const found = chats.list(limit, search);
      return { ts: Date.now(), count: found.length, sessions: found };
    },
    'sessions.patch': ({ key, ...changes }) => chats.patch(fullKey(key), changes),
    'sessions.reset': ({ key }) => chats.reset(fullKey(key)),
    'sessions.delete': ({ key }) => done(chats.remove(fullKey(key))),

    ...safetyHandlers(parts),

    'models.list': async () => ({ models: await providers.choices() }),
    'models.providers': async () => ({ providers: await ready.then(setup.offers) }),
    'models.connect': (params) => ready.then(() => setup.connect(params)),
    'models.signIn': ({ provider }, call) => setup.signIn(provider, (url) => call.emit('models.signIn', { url })),
    'models.cancelSignIn': () => done(setup.cancelSignIn()),
    'models.disconnect': ({ provider }) => done(setup.disconnect(provider)),

    'config.get': () => ({ path: config.path, settings: settingsForm(config.current) }),
    'config.set'({ key, value }) {
      if (!settingsForm(config.current).some((setting) => setting.key === key))
        throw new Refusal(`${key} is not in the settings form. Edit limpet.json.`);
      return done(config.update([[key.split('.'), value ?? undefined]]));
    },

    'files.list': () => ({ workspace: workspace.root(), files: workspace.list() }),
    'files.read': ({ path }) => editor.read(path),
    'files.write': ({ path, content, version }) => editor.write(path, content, version),
    'skills.status': async () => ({
      skills: (await ready.then(skills.rescan)).map(({ forModel: _, ...skill }) => skill),
    }),
    'skills.create': async ({ name, description }) => ({ filePath: await skills.create(name, description) }),
  };
}
