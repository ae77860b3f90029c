import { existsSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { resolveTyped } from '../config/paths.ts';
import { findProgram } from '../store/programs.ts';
import { type Circumstances, mayChange, mayRead } from './circumstances.ts';
import { remotesOfTameRepository } from './git-repository.ts';
import { realPath } from './places.ts';
import * as programs from './programs.ts';
import type { Rule } from './rules.ts';
import type { Call, Script } from './script.ts';
import { hashOfScript } from './script-hash.ts';

const SUBCOMMAND = /^[a-z][a-z0-9-]*$/;

/**
 * The rules that would together cover every part of a command; none if it needs none. Undefined if any part could do
 * more than a rule can say, so that it asks each time.
 */
export function rulesToCover(
  script: Script | undefined,
  start: string,
  secrets: string[],
  at: Circumstances,
): Rule[] | undefined {
  if (!script || script.dynamic) return undefined;
  try {
    const [[first, folder, extra] = []] = script.calls;
    // Only a leading `cd`, and only to where the model may already look.
    const movesFirst =
      first === 'cd' && folder !== undefined && !folder.startsWith('-') && extra === undefined && script.startsWithCd;
    const cwd = movesFirst ? placeOf(folder, start, at) : start;
    const redirectsAreTame = script.redirects.every(({ path, write }) =>
      [start, cwd].every(
        (from) =>
          path !== undefined &&
          (write ? isOrdinaryWork(placeOf(path, from, at), at) : mayRead(placeOf(path, from, at), at)),
      ),
    );
    if (!redirectsAreTame || !mayRead(cwd, at)) return undefined;
    const found = script.calls.slice(movesFirst ? 1 : 0).map((call) => rulesForCall(call, cwd, secrets, at));
    return found.every((rules) => rules !== undefined) ? found.flat() : undefined;
  } catch {
    return undefined;
  }
}

/** `..` after a link leads elsewhere than it reads, so the system resolves it, not we. */
function placeOf(path: string, cwd: string, { env }: Circumstances): string {
  if (!/(^|[\\/])\.\.([\\/]|$)/.test(path)) return realPath(resolveTyped(path, cwd, env));
  return realPath(
    isAbsolute(path) ? path : path.startsWith('~') ? resolveTyped('~', cwd, env) + path.slice(1) : `${cwd}/${path}`,
  );
}

const isOrdinaryWork = (path: string, at: Circumstances) =>
  mayChange(path, at) && !at.places.isStanding(path) && !at.places.runsLater(path);

/** Every way to read an argument as a path: itself, or what follows `=`, `@`, a comma, `file://` or a short option. */
function pathsIn(argument: string, cwd: string, at: Circumstances): string[] {
  const tails = /^-[^-]/.test(argument) ? [...argument.slice(0, 12)].map((_, index) => argument.slice(index + 1)) : [];
  const texts = [argument, ...argument.split(/[=@,]|file:\/\//), ...tails].filter(Boolean);
  return texts.flatMap((text) => {
    // Prose, such as a commit message, is too long to be a file's name.
    if (text.split(/[\\/]/).some((name) => Buffer.byteLength(name) > 255)) return [];
    const path = placeOf(text, cwd, at);
    return existsSync(path) || at.places.isStanding(path) || /^([~/\\]|\w:)|\.\.[\\/]/.test(text) ? path : [];
  });
}

/** Short options and numbers, and no operand that could name a file, now or by the time that it is opened. */
function onlyFilters(name: string, args: string[]): boolean {
  const isValue = (index: number) =>
    name === 'cut'
      ? /^-[dfcb]$/.test(args[index - 1] ?? '')
      : /^-[nc]$/.test(args[index - 1] ?? '') && /^(head|tail)$/.test(name);
  return (
    name === 'tr' ||
    args.every((argument, index) => isValue(index) || (name === 'cut' ? /^-[dfcbs]/ : /^-[a-eg-z]*\d*$/).test(argument))
  );
}

function rulesForCall([name, ...given]: Call, cwd: string, secrets: string[], at: Circumstances): Rule[] | undefined {
  if (name === undefined) return undefined;
  if (programs.HARMLESS_BUILTINS.test(name)) return [];
  const args = given.filter((argument) => argument !== undefined);
  if (args.length < given.length) return undefined;

  const isPath = /[\\/]/.test(name);
  const located = isPath ? placeOf(name, cwd, at) : findProgram(name, at.env);
  const isCmdlet = /^\w+-\w+$/.test(name) && programs.ONLY_READS.test(name);
  const program = isCmdlet ? name : located && placeOf(located, cwd, at);
  if (!program) return undefined;
  const is = (kind: RegExp) => [name, program].some((each) => kind.test(basename(each)));
  const named = (list: string[]) => list.flatMap((argument) => pathsIn(argument, cwd, at));
  const readable = (list: string[]) =>
    named(list).every((path) => mayRead(path, at) && !at.places.holdsProtected(path));

  const pin = (path: string, interpreter: string | null, rest: string[]): Rule[] | undefined =>
    !at.places.isProtected(path) && readable(rest)
      ? [{ kind: 'script', path, hash: hashOfScript(path), interpreter, secrets }]
      : undefined;
  if (!isCmdlet && mayChange(program, at)) return pin(program, null, args);
  if (is(programs.INTERPRETERS))
    return args[0]?.startsWith('-') === false ? pin(placeOf(args[0], cwd, at), program, args.slice(1)) : undefined;

  const rule = (words: string[], more = {}): Rule[] => [
    { kind: 'program', program, words, exact: false, remotes: [], secrets, ...more },
  ];
  if (args.some((argument) => programs.UNTRUSTED_OPTION.test(argument))) return undefined;
  if (
    !isPath &&
    at.settings.exec.safeBins.includes(name) &&
    secrets.length === 0 &&
    onlyFilters(name, args) &&
    !is(programs.NEVER_TRUSTED)
  )
    return [];
  if (is(programs.NEVER_TRUSTED)) return undefined;
  // -R and -L follow links, which a command in the sandbox can plant, and tail -F waits for one.
  if (programs.ONLY_READS.test(name))
    return readable([...args, '.']) && !args.some((argument) => /^-\w*[RLF]|^--(f|retry|d)/.test(argument))
      ? rule([])
      : undefined;

  const [subcommand = '', ...rest] = args;
  if (is(/^git(\.exe)?$/)) {
    const remotes = remotesOfTameRepository(cwd);
    if (remotes && programs.GIT_LOCAL.test(subcommand)) return readable(rest) ? rule([subcommand]) : undefined;
    // A repository on this computer has hooks of its own, and an address in an argument is not one that was shown.
    const toServers = remotes?.every((url) => /^(https?|ssh):\/\/|^[\w.-]+@[\w.-]+:/.test(url)) && remotes.length > 0;
    const plain = rest.every(
      (argument) =>
        /^(--?[a-z-]+|\w[\w./-]*)$/.test(argument) &&
        !['', '.git', '.bundle'].some((end) => existsSync(join(cwd, argument + end))),
    );
    return programs.GIT_REMOTE.test(subcommand) && toServers && plain ? rule([subcommand], { remotes }) : undefined;
  }

  // Nothing is known of this program, so any file that it is handed may be code to it, or be sent somewhere.
  if (named(args).length > 0) return undefined;
  const words = args.slice(0, is(programs.GROUPS_COMMANDS) ? 2 : 1);
  if (programs.UNTRUSTED_SUBCOMMANDS.test([basename(name), ...words].join(' '))) return undefined;
  // A first word that is itself a program suggests a wrapper, which would run whatever follows.
  const wraps =
    args.some((argument) => programs.INTERPRETERS.test(argument)) ||
    (SUBCOMMAND.test(subcommand) && findProgram(subcommand, at.env) !== undefined);
  return words.length > 0 && words.every((word) => SUBCOMMAND.test(word)) && !wraps
    ? rule(words)
    : rule(args, { exact: true });
}
