import type { Config } from '../config/schema.ts';

const GROUPS: Record<string, string[]> = {
  fs: ['read', 'write', 'edit', 'list', 'search', 'move', 'delete'],
  runtime: ['exec', 'process'],
  web: ['web_search', 'web_fetch'],
};

const PROFILES: Record<Config['tools']['profile'], string[]> = {
  minimal: [],
  messaging: [],
  coding: ['group:fs', 'group:runtime', 'group:web', 'skills_search'],
  full: ['*'],
};

function matches(pattern: string, names: string[]): boolean {
  const wanted = pattern.trim().toLowerCase();
  if (wanted === 'group:openclaw') return Object.keys(GROUPS).some((group) => matches(`group:${group}`, names));
  if (wanted.startsWith('group:'))
    return Object.entries(GROUPS).some(
      ([group, members]) => `group:${group}` === wanted && names.some((name) => members.includes(name)),
    );
  const expression = new RegExp(
    `^${wanted
      .split(/\*+/)
      .map((part) => part.replace(/\W/g, '\\$&'))
      .join('.*')}$`,
  );
  return names.some((name) => expression.test(name.toLowerCase()));
}

/** Whether the owner's settings give the assistant a tool, known by these names. A denial wins over everything. */
export function isEnabled(names: string[], { profile, allow, alsoAllow, deny }: Config['tools']): boolean {
  const inList = (patterns: string[]) => patterns.some((pattern) => matches(pattern, names));
  if (inList(deny)) return false;
  return inList(alsoAllow) || (inList(PROFILES[profile]) && (allow.length === 0 || inList(allow)));
}
