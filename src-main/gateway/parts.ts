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
import { createApprovals } from '../policy/approvals.ts';
import { createPlaces, realPath } from '../policy/places.ts';
import { createPolicy } from '../policy/policy.ts';
import { openRules } from '../policy/rules.ts';
import type { Emit } from '../protocol/events.ts';
import type { Status } from '../protocol/shapes.ts';
import { createRedactor } from '../secrets/redactor.ts';
import { openSecrets } from '../secrets/secrets.ts';
import { createSessions } from '../sessions/sessions.ts';
import { skillSearchTool } from '../skills/index-for-model.ts';
import { openSkills, type SkillRoot } from '../skills/library.ts';
import { openState, takeLock } from '../store/database.ts';
import { openLog } from '../store/log.ts';
import { createCommands } from '../tools/commands.ts';
import { commandTools } from '../tools/exec.ts';
import { readTool } from '../tools/read.ts';
import { createRegistry } from '../tools/registry.ts';
import type { Tool } from '../tools/tool.ts';
import { writingTools } from '../tools/write.ts';
import { createEditor } from '../workspace/editor.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { createHub } from './hub.ts';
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
  onConfigChange: () => void,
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
    if (event === 'session.changed' || event.startsWith('exec.approval')) status.refresh();
  };
  const status = createStatusBoard(measure, hub.emit, log);
  const config = openConfig(paths.config, env, () => {
    applyConfig();
    emit('config.changed', {});
    onConfigChange();
  });
  const secrets = openSecrets(paths.secrets);
  const providers = createProviders({ config, secrets, redactor, env });
  const models = createAsker(providers, config, log, redactor.redact);

  const workspace = openWorkspace({
    folder: () => resolveTyped(config.current.agents.defaults.workspace, home, env),
    templates: join(appRoot, 'resources', 'templates'),
    isProtected: (path): boolean => places.isProtected(path),
    report: status.report,
  });
  const otherSkills: SkillRoot[] = [
    { source: 'shared', folder: paths.skills },
    { source: 'bundled', folder: join(appRoot, 'skills') },
  ];
  const skills = openSkills({
    roots: () => [{ source: 'workspace', folder: join(workspace.root(), 'skills') }, ...otherSkills],
    env,
    isProtected: (path) => places.isProtected(path),
    onChange: () => emit('skills.changed', {}),
  });
  const editor = createEditor({
    access(path) {
      const skill = skills.all().find(({ filePath }) => filePath === path);
      if (!skill && !workspace.list().some((file) => file.path === path)) return undefined;
      return places.isProtected(realPath(path)) ? undefined : skill?.source === 'bundled' ? 'read' : 'write';
    },
    onChange: (path) => emit('files.changed', { path }),
  });

  const places = createPlaces({
    home,
    appRoot,
    workspace: workspace.root,
    skillFolders: otherSkills.map(({ folder }) => folder),
    env,
  });
  const rules = openRules(db);
  const approvals = createApprovals({
    emit,
    canAsk: hub.canAsk,
    timeoutMs: () => config.current.approvals.timeoutSeconds * 1000,
  });
  const commands = createCommands();
  const locate = (path: string) => realPath(resolveTyped(path, workspace.root(), env));
  const tools = createRegistry(
    [
      readTool(locate, redactor.redact),
      ...writingTools(locate),
      ...commandTools({ commands, locate, env: () => redactor.withoutSecrets(env) }),
      skillSearchTool(skills),
      ...hostTools,
    ],
    createPolicy({ places, rules, approvals, env }),
    redactor,
  );

  // A variable that the config names may have come with the rest of the environment.
  const ready = envReady?.then(config.reload) ?? Promise.resolve();
  const turnParts = { models, tools, workspace, briefing: createBriefing({ config, workspace, skills, tools, env }) };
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
  });
  const setup = createModelSetup({ providers, config, secrets, redactor, env });

  let token = '';
  function applyConfig(): void {
    token = findToken(config.current, paths, env) ?? createToken(paths);
    redactor.add(token);
    redactor.addNamed(env);
    for (const { apiKey, headers } of Object.values(config.current.models.providers))
      redactor.addNamed({ apiKey, ...headers });
    models.forgetFailures();
    status.report('config', config.problems);
    workspace.check();
    status.refresh();
  }
  applyConfig();

  function measure(): Omit<Status, 'problems'> {
    const { model, thinkingDefault } = config.current.agents.defaults;
    const resting = model.primary && !models.unreachable ? 'idle' : 'offline';
    const state = approvals.list().length > 0 ? 'needs-you' : sessions.isWorking() ? 'working' : resting;
    return {
      version: manifest.version,
      state,
      model: model.primary ?? null,
      thinkingLevel: thinkingDefault,
      todayCost: sessions.todayCost(),
    };
  }

  async function close(): Promise<void> {
    status.close();
    setup.cancelSignIn();
    await Promise.all([sessions.close(), commands.close(), config.close(), editor.close(), skills.close()]);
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
    rules,
    approvals,
    tools,
    sessions,
    ready,
    token: () => token,
    close,
  };
}
