import type { LiveConfig } from '../config/live.ts';
import type { Env } from '../config/paths.ts';
import type { NamedSecret } from '../protocol/safety.ts';
import { skillIndex } from '../skills/index-for-model.ts';
import type { FoundSkill, SkillLibrary } from '../skills/library.ts';
import type { ToolRegistry } from '../tools/registry.ts';
import { findShell } from '../tools/shell.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Sections } from './prompt.ts';

const SYSTEMS: Record<string, string> = { darwin: 'macOS', win32: 'Windows', linux: 'Linux' };

export interface BriefingOptions {
  config: LiveConfig;
  workspace: Workspace;
  skills: SkillLibrary;
  tools: ToolRegistry;
  secrets(): NamedSecret[];
  env: Env;
}

export type Briefing = ReturnType<typeof createBriefing>;

/** Gathers what the model should know right now. */
export function createBriefing({ config, workspace, skills, tools, secrets, env }: BriefingOptions) {
  // Each of these is slow to make, and seldom changes.
  let clock: { key: string; format: Intl.DateTimeFormat; zone: string } | undefined;
  let listed: { skills: FoundSkill[]; index: string } | undefined;
  let shellName: string | undefined;

  function now() {
    const timeZone = config.current.agents.defaults.userTimezone;
    const key = `${timeZone} ${new Date().getTimezoneOffset()}`;
    if (clock?.key !== key) {
      const digits = { month: '2-digit', day: '2-digit', hour: '2-digit', minute: '2-digit' } as const;
      const format = new Intl.DateTimeFormat('en-US', {
        timeZone,
        weekday: 'short',
        year: 'numeric',
        hourCycle: 'h23',
        ...digits,
      });
      clock = { key, format, zone: format.resolvedOptions().timeZone };
    }
    const part = Object.fromEntries(clock.format.formatToParts(Date.now()).map(({ type, value }) => [type, value]));
    const today = `${part.year}-${part.month}-${part.day}`;
    return { today, zone: clock.zone, stamp: `<now>${part.weekday} ${today} ${part.hour}:${part.minute}</now>` };
  }

  return {
    stamp: () => now().stamp,
    today: () => now().today,

    /** A small window gets a shorter share of each file. */
    sections(contextWindow: number): Sections {
      const { today, zone } = now();
      const yesterday = new Date(Date.parse(today) - 86_400_000).toISOString().slice(0, 10);
      const maxChars = Math.min(
        config.current.agents.defaults.bootstrapMaxChars,
        Math.max(1500, Math.floor(contextWindow / 4)),
      );
      const files = workspace.forPrompt([yesterday, today], maxChars);
      const found = skills.all();
      if (listed?.skills !== found) listed = { skills: found, index: skillIndex(found) };
      shellName ??= findShell(env).name;
      const computer = `${SYSTEMS[process.platform] ?? process.platform}. Shell: ${shellName}. Time zone: ${zone}.\nWorkspace, where relative paths start: ${workspace.root()}`;
      const general: [string, string][] = [
        ['computer', computer],
        ['more-tools', tools.index],
        [
          'secrets',
          secrets()
            .map(({ name, hosts }) => `$${name}${hosts.length > 0 ? ` for ${hosts.join(', ')}` : ''}`)
            .join('\n'),
        ],
        ['skills', listed.index],
      ];
      return new Map([...general.filter(([, text]) => text), ...files]);
    },
  };
}
