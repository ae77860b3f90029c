import { isDeepStrictEqual } from 'node:util';
import { isInside } from '../store/files.ts';
import { allow, type Circumstances, closed, deny, mayChange, mayRead, NO_UNDO, type Verdict } from './circumstances.ts';
import { rulesToCover } from './coverage.ts';
import type { CommandEffect } from './effect.ts';
import { isRegistry, splitHost } from './hosts.ts';
import { nameOfHost, REGISTRIES, type Rule } from './rules.ts';
import type { Script } from './script.ts';

const TASK_MS = 3_600_000;
const DELETES = /^(rm|rmdir|shred|del|Remove-Item)$/i;

export async function decideCommand(effect: CommandEffect, at: Circumstances): Promise<Verdict> {
  if (at.settings.exec.security === 'deny') return deny('The owner has switched commands off.');
  const unknown = effect.secrets.find((name) => !at.secrets().some((secret) => secret.name === name));
  if (unknown)
    return deny(
      `There is no secret called ${unknown}. The owner can add it in Settings; never ask for it in the chat.`,
    );
  const verdict =
    (await at.hasSandbox()) && !effect.elevated ? await decideConfined(effect, at) : await decideUnconfined(effect, at);
  if (verdict.answer === 'ask' && at.settings.exec.ask === 'off')
    return deny('No saved rule covers this command, and the owner has switched asking off.');
  return verdict;
}

/** The hosts that a command in the sandbox may reach without a question. */
export function openHosts({ rules, exposed }: Pick<Circumstances, 'rules' | 'exposed'>): string[] {
  return rules.flatMap((rule) => (rule.kind === 'host' && (rule.afterOutsideText || !exposed) ? rule.host : []));
}

const covers = (hosts: string[], host: string) =>
  hosts.includes(host) || (isRegistry(host) && hosts.includes(REGISTRIES));
const lacking = (rules: Rule[], at: Circumstances) =>
  rules.filter((rule) => !at.rules.some((saved) => isDeepStrictEqual(saved, rule)));

function questionFor({ command, cwd, env }: CommandEffect, title: string, touches: string[]) {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return {
    kind: 'command' as const,
    title,
    command,
    cwd,
    touches,
    detail: variables.length > 0 ? `With these variables:\n${variables.join('\n')}` : undefined,
  };
}

/** Variables can change what any program does. */
const coverage = (effect: CommandEffect, script: Script | undefined, secrets: string[], at: Circumstances) =>
  Object.keys(effect.env).length > 0 ? undefined : rulesToCover(script, effect.cwd, secrets, at);

/** A command that is running in the sandbox could change a script or plant a link after it was checked. */
const isCovered = (rules: Rule[] | undefined, at: Circumstances) =>
  rules !== undefined && lacking(rules, at).length === 0 && !at.isSandboxBusy();

async function decideConfined(effect: CommandEffect, at: Circumstances): Promise<Verdict> {
  const { places } = at;
  const startsOutside =
    !mayRead(effect.cwd, at) &&
    !places.isTooWide(effect.cwd) &&
    !effect.folders.some(({ path }) => isInside(path, effect.cwd));
  const wanted = [...effect.folders, ...(startsOutside ? [{ path: effect.cwd, write: true }] : [])];
  const folders = wanted.filter(({ path, write }) => !(write ? mayChange(path, at) : mayRead(path, at)));
  for (const { path, write } of folders) {
    if (places.isProtected(path)) return closed(path);
    if (places.isTooWide(path))
      return deny(`${path} is too much to open at once. Name the folder inside it that you need.`);
    if (write && (places.runsLater(path) || places.isStanding(path)))
      return deny(`${path} is read-only in the sandbox. Use write or edit.`);
  }
  if (effect.hosts.some((host) => at.isOwnPort(splitHost(host).port ?? 0)))
    return deny("That is Limpet's own port, which is closed to tools.");

  const secrets = at.secrets().filter(({ name }) => effect.secrets.includes(name));
  const open = [...openHosts(at), ...(at.exposed ? [] : secrets.flatMap((secret) => secret.hosts))];
  const hosts = effect.hosts.filter((host) => !covers(open, host));
  // With no host to be swapped in for, the value itself has to be handed over.
  const bare = secrets.filter((secret) => secret.hosts.length === 0).map(({ name }) => name);
  const secretRules = bare.length > 0 ? coverage(effect, await at.parse(effect.command), bare, at) : [];
  const exposesSecret = bare.length > 0 && !(secretRules?.length && isCovered(secretRules, at));
  if (folders.length === 0 && hosts.length === 0 && !exposesSecret && !effect.code)
    return { answer: 'allow', reason: 'It runs in the sandbox.', restsOnFiles: bare.length > 0 };

  const folderRules = folders.map((folder): Rule => ({ kind: 'path', ...folder }));
  const hostRules = (afterOutsideText: boolean) =>
    hosts.map((host): Rule => ({ kind: 'host', host, afterOutsideText }));
  const undoable = await Promise.all(folders.filter(({ write }) => write).map(({ path }) => at.canUndo(path)));
  const touches = [
    ...hosts.map((host) => `Can send to and read from ${nameOfHost(host)}`),
    ...folders.map(({ path, write }) => `Can ${write ? 'read and change' : 'read'} ${path}`),
    ...(undoable.every(Boolean) ? [] : [NO_UNDO]),
    ...secrets.map(({ name, hosts: its }) =>
      its.length > 0 ? `Uses the secret ${name}, only with ${its.join(' and ')}` : `Is given the secret ${name}`,
    ),
    ...codeLine(effect),
    'Otherwise stays in the sandbox',
  ];
  const always = [...folderRules, ...hostRules(at.exposed), ...(exposesSecret ? (secretRules ?? []) : [])];
  const offered = always.length > 0 && !(exposesSecret && !secretRules?.length);
  return {
    answer: 'ask',
    question: questionFor(effect, 'Give this command more reach?', touches),
    always: offered ? always : undefined,
    forChat: [...folderRules, ...hostRules(true)],
  };
}

async function decideUnconfined(effect: CommandEffect, at: Circumstances): Promise<Verdict> {
  const plain = effect.secrets.length === 0 && !effect.code;
  const hasSandbox = await at.hasSandbox();
  if (plain && at.settings.exec.security === 'full') return allow('tools.exec.security is full.');
  const mayOfferTask = plain && !hasSandbox && !at.exposed;
  if (mayOfferTask && at.rules.some((rule) => rule.kind === 'task' && rule.until > Date.now()))
    return allow('You allowed commands for this task.');

  const script = await at.parse(effect.command);
  const rules = effect.code ? undefined : coverage(effect, script, effect.secrets, at);
  if (isCovered(rules, at) && (plain || rules?.length)) {
    const reason = rules?.length ? 'A saved rule covers every part.' : 'Every part is harmless.';
    return { answer: 'allow', reason, restsOnFiles: restsOnFiles(script, rules) };
  }
  const touches = [
    'Runs with all your rights: your files, accounts and network',
    ...describe(script),
    ...effect.secrets.map((name) => `Is given the secret ${name}`),
    ...codeLine(effect),
  ];
  const always = rules && lacking(rules, at);
  return {
    answer: 'ask',
    question: questionFor(effect, hasSandbox ? 'Run this outside the sandbox?' : 'Run this command?', touches),
    always: always?.length ? always : undefined,
    task: mayOfferTask ? { kind: 'task', until: Date.now() + TASK_MS } : undefined,
  };
}

/** One program with no file among its arguments has looked at all that it will by the time it has started. */
const restsOnFiles = (script: Script | undefined, rules: Rule[] = []) =>
  script?.calls.length !== 1 ||
  script.redirects.length > 0 ||
  rules.some(
    (rule) => rule.kind !== 'program' || (rule.words.length === 0 && !rule.exact) || /git(\.exe)?$/.test(rule.program),
  );

const codeLine = ({ code }: CommandEffect) => (code ? [`Then asks you for a one-time code: ${code}`] : []);

function describe(script: Script | undefined): string[] {
  if (!script) return ['Could not be parsed, so read it with care'];
  const listed = (verb: string, items: (string | undefined)[]) =>
    items.length > 0
      ? [`${verb} ${[...new Set(items.map((item) => item ?? 'something chosen as it runs'))].join(', ')}`]
      : [];
  const words = script.calls.flat();
  return [
    ...listed(
      'Starts',
      script.calls.map(([name]) => name),
    ),
    ...listed(
      'Deletes',
      script.calls
        .filter(([name]) => DELETES.test(name ?? ''))
        .flatMap(([, ...args]) => args.filter((word) => !word?.startsWith('-'))),
    ),
    ...listed(
      'Writes',
      script.redirects.filter(({ write }) => write).map(({ path }) => path),
    ),
    ...listed(
      'Names',
      words.filter((word) => /^(~|\.\.|[a-z]:)?[\\/]./i.test(word ?? '')),
    ),
    ...listed(
      'Contacts',
      words.flatMap((word) => (word && /^https?:/.test(word) && URL.canParse(word) ? new URL(word).host : [])),
    ),
  ];
}
