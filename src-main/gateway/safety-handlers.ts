import { readConfigText } from '../config/parse.ts';
import { findRisks } from '../config/risks.ts';
import { isLocal } from '../models/servers.ts';
import { realPath } from '../policy/places.ts';
import { describeRule } from '../policy/rules.ts';
import type { Handlers } from './hub.ts';
import type { Parts } from './parts.ts';

const OK = { ok: true } as const;

/** The methods behind approvals, Activity, undo and secrets. */
export function safetyHandlers({
  safety,
  home,
  env,
  config,
  workspace,
  editor,
  secrets,
  vault,
  ledger,
  hub,
  ready,
  onActivity,
}: Parts) {
  const { approvals, rules, proposals, outside, audit, journal, sandbox, places, stillness, asOwner } = safety;
  const ownFiles = () => workspace.list().filter(({ path }) => places.inWorkspace(realPath(path)));

  /** Only what the editor would open has a history to show. */
  async function inEditor(path: string): Promise<string> {
    await editor.read(path);
    return realPath(path);
  }

  function announced<T>(result: T): T {
    onActivity();
    return result;
  }

  return {
    'exec.approval.list': approvals.list,
    'exec.approval.resolve'({ id, decision, code }) {
      approvals.answer(id, decision, code);
      return OK;
    },
    'rules.list': () => ({
      rules: rules.list().map(({ id, rule, createdAt }) => ({ id, createdAt, description: describeRule(rule) })),
    }),
    'rules.revoke'({ id }) {
      rules.revoke(id);
      return OK;
    },

    'proposals.list': () => ({ proposals: proposals.list() }),
    async 'proposals.resolve'({ id, accept }) {
      await asOwner(proposals.find(id).path, async () => {
        // Looked up again in the queue, so that a double click applies it once.
        const proposal = proposals.find(id);
        if (accept) await proposals.apply(proposal);
        proposals.remove(id);
      });
      workspace.endInterview();
      return OK;
    },
    'outside.list': () => ({
      items: outside.list([
        workspace.root(),
        ...rules.all().flatMap((rule) => (rule.kind === 'path' ? rule.path : [])),
      ]),
    }),
    'outside.keep'({ ids }) {
      outside.keep(ids);
      return OK;
    },
    'audit.list': ({ limit, before, onlyRefused }) => ({ entries: audit.list(limit, before, onlyRefused) }),
    'usage.summary': ({ days }) => ledger.summary(days),

    'security.audit': async () => ({
      findings: findRisks({
        config: config.current,
        configText: readConfigText(config.path),
        home,
        env,
        isLocal,
        sandbox: await ready.then(sandbox.status),
        rules: rules.all().map((rule) => ({
          description: describeRule(rule),
          wide: rule.kind === 'site' || (rule.kind === 'host' && rule.afterOutsideText),
        })),
        secretsInFile: secrets.describe().some(({ storage }) => storage === 'file'),
        foundCredentials: await vault.found(ownFiles()),
      }),
    }),

    'changes.get': ({ turnId }) => journal.changes(turnId),
    'changes.diff': ({ turnId, path }) => journal.diff(turnId, path),
    async 'changes.undo'({ turnId, later }) {
      const result = await stillness(() => journal.undo(turnId, later));
      if (later || result.conflicts.length === 0) hub.emit('changes.changed', { turnId });
      return result;
    },
    'files.history': async ({ path }) => ({ versions: await journal.history(await inEditor(path)) }),
    'files.version': async ({ path, id }) => ({ content: await journal.version(await inEditor(path), id) }),

    'secrets.list': async () => ({ secrets: await vault.list(), found: await vault.found(ownFiles()) }),
    'secrets.set': ({ name, value, hosts }) => vault.set(name, value, hosts).then(announced),
    'secrets.delete': ({ name }) => vault.delete(name).then(() => announced(OK)),
    // Not through the file's history, which would keep the key.
    'secrets.move': ({ id, name, hosts }) => stillness(() => vault.move(id, name, hosts, ownFiles())).then(announced),
  } satisfies Partial<Handlers>;
}
