import { resolve } from 'node:path';
import { type Command, parse, type Statement, type Word } from 'unbash';
import type { Env } from '../config/paths.ts';
import { findProgram } from '../store/programs.ts';
import { realPath } from './places.ts';

/**
 * Programs, some with their subcommands, that run no code from a file or an argument. Too many others can, through a
 * hook, a plugin or a config file that the model could edit, for a list of those to be safe.
 */
const INERT = new RegExp(
  `^(${[
    'ls|cat|head|tail|wc|grep|sort|uniq|cut|tr|diff|cmp|stat|file|du|df|tree|jq|seq|printf|sleep|touch|mkdir|basename|dirname|realpath|(md5|sha\\d*)sum',
    'date|cal|uptime|uname|arch|hostname|whoami|id|who|which|where|nproc|free|ps|pgrep|lsof|lscpu|lsblk|lsusb|sensors|sw_vers|vm_stat|systeminfo|tasklist',
    'ping|dig|nslookup|host|whois|netstat|ss|ipconfig',
    'git (status|log|diff|show|blame|shortlog|ls-files|rev-parse|describe)',
    'kubectl (get|describe|logs|top)|docker (ps|images|logs|stats)|gh (pr|issue|run|repo|release) (list|view|status)',
    'brew (list|outdated|info)|systemctl (status|is-active|list-units)',
  ].join('|')})( |$)`,
);
const HARMLESS_BUILTINS = ['echo', 'pwd', 'true', 'false'];

/**
 * The real paths of the programs in a command that will do the same thing each time that it is run. Undefined for
 * anything else: other programs, substitutions, redirections, wildcards, or text that does not parse.
 */
export function fixedPrograms(
  command: string,
  cwd: string,
  env: Env,
  platform = process.platform,
): string[] | undefined {
  const calls = platform === 'win32' ? powerShellCalls(command) : bashCalls(command);
  if (!calls?.length) return undefined;
  const programs = calls.map(([name = '', ...args]) => {
    if (HARMLESS_BUILTINS.includes(name)) return name;
    if (
      /\s/.test(name) ||
      !INERT.test([name, ...args].join(' ')) ||
      args.some((arg) => /^--\S*(config|program)/.test(arg))
    )
      return undefined;
    const found = findProgram(name, env);
    return found && realPath(resolve(cwd, found));
  });
  return programs.every((program) => program !== undefined) ? programs : undefined;
}

const powerShellCalls = (command: string) => (/^[\w.:\\/= -]+$/.test(command) ? [command.split(/ +/)] : undefined);

function bashCalls(command: string): string[][] | undefined {
  const script = parse(command);
  if (script.errors?.length) return undefined;
  const calls: string[][] = [];
  function visit(node: Statement | Statement['command']): boolean {
    if (node.type === 'Statement') return !node.background && visit(node.command);
    if (node.type === 'Pipeline' || node.type === 'AndOr') return node.commands.every(visit);
    if (node.type !== 'Command' || node.prefix.length > 0) return false;
    const words = [node.name, ...node.suffix];
    if (!words.every(isLiteral)) return false;
    calls.push(words.map(({ value }) => value));
    return true;
  }
  return script.commands.every(visit) ? calls : undefined;
}

const isLiteral = (word: Command['suffix'][number] | undefined): word is Word =>
  word?.type === 'Word' &&
  (word.parts ?? []).every((part) =>
    part.type === 'DoubleQuoted'
      ? part.parts.every(({ type }) => type === 'Literal')
      : part.type === 'Literal' || part.type === 'SingleQuoted',
  );
