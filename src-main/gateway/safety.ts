import type { LiveConfig } from '../config/live.ts';
import { type Env, type Paths, resolveTyped } from '../config/paths.ts';
import { createApprovals } from '../policy/approvals.ts';
import { openAudit } from '../policy/audit.ts';
import { openChatFacts } from '../policy/chat-facts.ts';
import { mayRead } from '../policy/circumstances.ts';
import { openOutsideText } from '../policy/outside-text.ts';
import { createPlaces, realPath } from '../policy/places.ts';
import { createPolicy } from '../policy/policy.ts';
import { openProposals } from '../policy/proposals.ts';
import { openRules } from '../policy/rules.ts';
import { createSandbox } from '../policy/sandbox/sandbox.ts';
import { createStandingGuard } from '../policy/standing-guard.ts';
import type { Emit } from '../protocol/events.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Vault } from '../secrets/vault.ts';
import type { Database } from '../store/database.ts';
import { createAftermath } from '../tools/aftermath.ts';
import { arrangeTools } from '../tools/arrange.ts';
import { createCommands } from '../tools/commands.ts';
import { commandTools } from '../tools/exec.ts';
import { createExposure } from '../tools/exposure.ts';
import { findTools } from '../tools/find.ts';
import { createInvoker } from '../tools/invoke.ts';
import { createLauncher } from '../tools/launcher.ts';
import { readTool } from '../tools/read.ts';
import { createRegistry } from '../tools/registry.ts';
import { createStillness } from '../tools/stillness.ts';
import type { Tool } from '../tools/tool.ts';
import { writingTools } from '../tools/write.ts';
import { openJournal } from '../undo/journal.ts';
import { webTools } from '../web/tools.ts';
import type { Workspace } from '../workspace/workspace.ts';

import type { StatusBoard } from './status.ts';

export interface SafetyOptions {
  paths: Paths;
  appRoot: string;
  env: Env;
  db: Database;
  config: LiveConfig;
  workspace: Workspace;
  vault: Vault;
  redactor: Redactor;
  emit: Emit;
  canAsk(): boolean;
  report: StatusBoard['report'];
  ownPort(): number | undefined;
  /** Something that the Activity page shows has changed. */
  onActivity(): void;
}

export type Safety = ReturnType<typeof buildSafety>;

/** Builds the tools, and all that stands between them and the computer. */
export function buildSafety(options: SafetyOptions, moreTools: Tool[]) {
  const { paths, appRoot, env, db, config, workspace, vault, redactor, emit, canAsk, ownPort, onActivity } = options;
  const places = createPlaces({ home: paths.home, appRoot, workspace, sharedSkills: paths.skills, env });
  const rules = openRules(db, onActivity);
  const chats = openChatFacts(db);
  const outside = openOutsideText(db, places, onActivity);
  const proposals = openProposals(db, onActivity);
  const audit = openAudit(db, redactor.redact, onActivity);
  const approvals = createApprovals({ emit, canAsk, timeoutMs: () => config.current.approvals.timeoutSeconds * 1000 });
  const sandbox = createSandbox({ folder: paths.sandbox, env, settings: () => config.current.agents.defaults.sandbox });
  const journal = openJournal({
    folder: paths.undo,
    maxBytes: () => config.current.undo.maxMegabytes * 1024 * 1024,
    isHidden: places.isProtected,
  });
  const guard = createStandingGuard(workspace, proposals);
  const policy = createPolicy({
    config,
    env,
    places,
    rules,
    chats,
    outside,
    approvals,
    proposals,
    audit,
    vault,
    sandbox,
    guard,
    journal,
    ownPort,
  });

  const commands = createCommands();
  const stillness = createStillness(commands, guard);
  const exposure = createExposure({ chats, outside, places, journal, probe: paths.probe });
  const aftermath = createAftermath({ journal, guard, stillness, exposure, places, report: options.report });
  const launch = createLauncher({
    env,
    commands,
    policy,
    sandbox,
    aftermath,
    stillness,
    exposure,
    workspace,
    vault,
    redactor,
  });
  const asTyped = (path: string) => resolveTyped(path, workspace.root(), env);
  const locate = (path: string) => realPath(asTyped(path));
  /** A link that an earlier chat planted must not turn an everyday change into one of standing instructions. */
  function undisguised(given: string, path: string): string {
    if (places.isStanding(path) && !places.isStanding(asTyped(given)))
      throw new Error(`Nothing was changed: ${given} leads by a link to the standing instructions at ${path}.`);
    return path;
  }
  const tools = createRegistry(
    [
      readTool(locate, redactor.redact),
      ...writingTools((given) => undisguised(given, locate(given)), places.isMemory),
      ...commandTools({ commands, launch, locate, secrets: vault.names }),
      ...webTools({ config, env, secret: vault.value }),
      ...findTools(locate, places.isProtected, redactor.redact),
      ...arrangeTools(locate, undisguised),
      ...moreTools,
    ],
    createInvoker({ policy, audit, commands, journal, exposure, stillness, redactor }),
    () => config.current.tools,
  );

  return {
    places,
    rules,
    chats,
    outside,
    proposals,
    audit,
    approvals,
    sandbox,
    journal,
    commands,
    stillness,
    tools,

    /** A note may be a link that a command planted, or hold lines of outside text. */
    trustedPartOfNote: (path: string, text: string) =>
      mayRead(path, { places, rules: rules.all() }) ? exposure.cleanPart(path, text) : '',

    /** A change that the owner makes in the app, kept in the file's history. */
    asOwner: <T>(path: string, change: () => Promise<T>) =>
      stillness(async () => {
        await journal.keepVersion(realPath(path));
        const result = await change();
        await journal.keepVersion(realPath(path));
        return result;
      }),
  };
}
