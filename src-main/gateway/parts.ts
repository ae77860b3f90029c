import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { createBriefing } from '../agent/briefing.ts';
import { openConfig } from '../config/live.ts';
import { type Env, pathsIn, resolveTyped } from '../config/paths.ts';
import { createToken, findToken } from '../config/token.ts';
import { createAsker } from '../models/ask.ts';
import { createProviders } from '../models/providers.ts';
import { createModelSetup } from '../models/setup.ts';
import { realPath } from '../policy/places.ts';
import type { Emit, Payload } from '../protocol/events.ts';
import type { SandboxStatus } from '../protocol/safety.ts';
import type { Status } from '../protocol/shapes.ts';
import { findCredentials } from '../secrets/credentials.ts';
import { createRedactor, MASK } from '../secrets/redactor.ts';
import { openSecrets } from '../secrets/secrets.ts';
import { openVault } from '../secrets/vault.ts';
import { createSessions } from '../sessions/sessions.ts';
import { skillSearchTool } from '../skills/index-for-model.ts';
import { openSkills, type SkillRoot } from '../skills/library.ts';
import { openLedger } from '../spend/ledger.ts';
import { openState, takeLock } from '../store/database.ts';
import { unpacked } from '../store/files.ts';
import { openLog } from '../store/log.ts';
import type { Tool } from '../tools/tool.ts';
import { createEditor } from '../workspace/editor.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { createHub } from './hub.ts';
import { buildSafety, type Safety } from './safety.ts';
import { createStatusBoard } from './status.ts';

export interface GatewayOptions {
  /** Limpet's own folder. */
  home: string;
  /** The folder that holds `out/`, `resources/` and `skills/`. */
  appRoot: string;
  env: Env;
  /** Settles once `env` is complete. Turns, skill checks and the search for keys wait for it. */
  envReady?: Promise<void>;
  /** Tools that the host adds. */
  tools?: Tool[];
}

export type Parts = ReturnType<typeof buildParts>;

/** Builds every part, lowest first, and hands each what it needs. */
export function buildParts(
  { home, appRoot, env, envReady, tools: hostTools = [] }: GatewayOptions,
  port: { number(): number | undefined; onConfigChange(): void },
) {
  const paths = pathsIn(home);
  for (const folder of [home, paths.sessions, paths.logs]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(home, 0o700);
  const unlock = takeLock(paths.lock);
  let db: ReturnType<typeof openState>;
  try {
    db = openState(paths.state);
  } catch (error) {
    unlock();
    throw error;
  }

  const redactor = createRedactor();
  const log = openLog(paths.logs, redactor.redact);
  const hub = createHub(log, redactor.redact);
  const emit: Emit = (event, payload) => {
    hub.emit(event, payload);
    if (event === 'chat' && (payload as Payload<'chat'>).state !== 'delta') status.onActivity();
    if (event === 'session.changed' || event.startsWith('exec.approval')) status.refresh();
  };
  const status = createStatusBoard(measure, hub.emit, log);
  const config = openConfig(paths.config, env, () => {
    applyConfig();
    emit('config.changed', {});
    port.onConfigChange();
    trySandbox();
  });
  const secrets = openSecrets(paths.secrets);
  const providers = createProviders({ config, secrets, redactor, env });
  const vault = openVault({ secrets, redactor });
  const ledger = openLedger(db, () => config.current.spend);
  const models = createAsker(providers, config, ledger, log, redactor.redact);

  const workspace = openWorkspace({
    folder: () => resolveTyped(config.current.agents.defaults.workspace, home, env),
    templates: join(appRoot, 'resources', 'templates'),
    isProtected: (path): boolean => safety.places.isProtected(path),
    trustedPart: (path, text): string => safety.trustedPartOfNote(path, text),
    mask(text) {
      const keys = [...new Set(findCredentials(text, { labelled: true }).map(({ value }) => value))].slice(0, 100);
      keys.forEach(redactor.add);
      return keys.reduce((masked, key) => masked.replaceAll(key, MASK), text);
    },
    report: status.report,
  });
  const otherSkills: SkillRoot[] = [
    { source: 'shared', folder: paths.skills },
    { source: 'bundled', folder: unpacked(join(appRoot, 'skills')) },
  ];
  const skills = openSkills({
    roots: () => [{ source: 'workspace', folder: join(workspace.root(), 'skills') }, ...otherSkills],
    env,
    isProtected: (path) => safety.places.isProtected(path),
    onChange: () => emit('skills.changed', {}),
  });
  const editor = createEditor({
    access(path) {
      const skill = skills.all().find(({ filePath }) => filePath === path);
      if (!skill && !workspace.list().some((file) => file.path === path)) return undefined;
      return safety.places.isProtected(realPath(path)) ? undefined : skill?.source === 'bundled' ? 'read' : 'write';
    },
    onChange: (path) => emit('files.changed', { path }),
    saving: (path, save) => safety.asOwner(path, save).then(status.onActivity),
  });

  const { onActivity } = status;
  const safety: Safety = buildSafety(
    {
      paths,
      appRoot,
      env,
      db,
      config,
      workspace,
      vault,
      redactor,
      emit,
      onActivity,
      canAsk: hub.canAsk,
      report: status.report,
      ownPort: port.number,
    },
    [skillSearchTool(skills), ...hostTools],
  );
  const { tools, commands, chats, journal, sandbox } = safety;

  // A variable that the config names may have come with the rest of the environment.
  const ready = envReady?.then(config.reload) ?? Promise.resolve();
  const turnParts = {
    models,
    tools,
    workspace,
    journal,
    briefing: createBriefing({ config, workspace, skills, tools, secrets: vault.names, env }),
    keptResult(path: string, sessionId: string): void {
      const source = chats.exposedBy(sessionId);
      if (source) safety.outside.markFiles([path], source);
    },
  };
  const sessions = createSessions({
    db,
    folder: paths.sessions,
    turnParts,
    config,
    providers,
    commands,
    emit,
    log,
    ready,
    redact: redactor.redact,
    exposedBy: chats.exposedBy,
    expose: chats.expose,
    forget(sessionId) {
      chats.forget(sessionId);
      void sandbox.forget(sessionId).catch((error: Error) => log.warn(error.message));
    },
  });
  const setup = createModelSetup({ providers, config, secrets, redactor, env });

  let token = '';
  function applyConfig(): void {
    token = findToken(config.current, paths, env) ?? createToken(paths);
    redactor.add(token);
    redactor.add(config.current.tools.web.search.apiKey);
    redactor.addNamed(env);
    for (const { apiKey, headers } of Object.values(config.current.models.providers))
      redactor.addNamed({ apiKey, ...headers });
    models.forgetFailures();
    status.report('config', config.problems);
    workspace.check();
    status.refresh();
  }
  applyConfig();

  let sandboxStatus: SandboxStatus | null = null;
  function trySandbox(): void {
    void ready.then(sandbox.status).then((found) => {
      sandboxStatus = found;
      status.refresh();
    });
  }

  function measure(): Status {
    const cap = ledger.capReached();
    const { model, thinkingDefault } = config.current.agents.defaults;
    const resting = model.primary && !models.unreachable ? 'idle' : 'offline';
    const state = safety.approvals.list().length > 0 ? 'needs-you' : sessions.isWorking() ? 'working' : resting;
    return {
      version: manifest.version,
      state,
      model: model.primary ?? null,
      thinkingLevel: thinkingDefault,
      todayCost: ledger.todayCost(),
      sandbox: sandboxStatus,
      proposals: safety.proposals.count(),
      problems: cap ? [{ message: cap }] : [],
    };
  }

  async function close(): Promise<void> {
    status.close();
    setup.cancelSignIn();
    await Promise.all([sessions.close(), commands.close(), config.close(), editor.close(), skills.close()]);
    await Promise.all([sandbox.close(), journal.close()]);
    db.close();
    await log.close();
    unlock();
  }

  return {
    appRoot,
    log,
    hub,
    status,
    config,
    providers,
    setup,
    workspace,
    skills,
    editor,
    home,
    env,
    secrets,
    vault,
    ledger,
    safety,
    onActivity,
    trySandbox,
    tools,
    sessions,
    ready,
    token: () => token,
    close,
  };
}
