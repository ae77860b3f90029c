import { basename, resolve } from 'node:path';
import { type Command, parse, type Statement, type Word } from 'unbash';
import type { Env } from '../config/paths.ts';
import { findProgram } from '../store/programs.ts';
import { realPath } from './places.ts';

/** These run code, or other programs, named by something that the model can edit. */
const RUNS_CODE = new RegExp(
  `^(${[
    '(ba|da|z|k|c|tc|fi|a)?sh|pwsh|powershell|cmd|busybox|source|\\.|eval|exec|command|builtin|trap|cd|pushd|export|alias|set|hash|enable',
    'env|sudo|doas|su|xargs|find|time|timeout|nice|nohup|setsid|stdbuf|watch|parallel|ssh|script|start|open|xdg-open',
    '(python|pypy|pip|ruby|perl|php|lua|luajit|tclsh)[\\d.]*|node(js)?|deno|bun|tsx|java|r(script)?|julia|osascript|[wc]script|[gmn]?awk|sed|sqlite3',
    'npm|npx|pnpm|pnpx|yarn|uvx?|pipx|poetry|pytest|tox|g?make|cmake|ninja|just|task|cargo|go|mvn|gradle|dotnet|swift|bundle|rake|composer',
    'jest|vitest|vite|eslint|prettier|docker(-compose)?|podman|terraform|ansible.*|n?vim?|emacs|gdb|lldb',
  ].join('|')})(\\.exe)?$`,
  'i',
);
const HARMLESS_BUILTINS = ['echo', 'pwd', 'true', 'false'];

/**
 * The real paths of the programs in a command that will do the same thing each time that it is run. Undefined for
 * anything else: substitutions, redirections, wildcards, scripts, interpreters, or text that does not parse.
 */
export function fixedPrograms(
  command: string,
  cwd: string,
  env: Env,
  platform = process.platform,
): string[] | undefined {
  const names = platform === 'win32' ? powerShellNames(command) : bashNames(command);
  if (!names?.length) return undefined;
  const programs = names.map((name) => {
    if (platform !== 'win32' && HARMLESS_BUILTINS.includes(name)) return name;
    const found = findProgram(/[\\/]/.test(name) ? resolve(cwd, name) : name, env);
    const real = found && realPath(resolve(cwd, found));
    return real && ![name, real].some((path) => RUNS_CODE.test(basename(path))) ? real : undefined;
  });
  return programs.every((program) => program !== undefined) ? programs : undefined;
}

function powerShellNames(command: string): string[] | undefined {
  const name = /^([\w.-]+)(?: [\w.:\\/=-]+)*$/.exec(command.trim())?.[1];
  return name ? [name] : undefined;
}

function bashNames(command: string): string[] | undefined {
  const script = parse(command);
  if (script.errors?.length) return undefined;
  const names: string[] = [];
  const visit = (node: Statement | Statement['command']): boolean => {
    if (node.type === 'Statement') return !node.background && visit(node.command);
    if (node.type === 'Pipeline' || node.type === 'AndOr') return node.commands.every(visit);
    return node.type === 'Command' && node.name !== undefined && isPlain(node) && names.push(node.name.value) > 0;
  };
  return script.commands.every(visit) ? names : undefined;
}

const isPlain = ({ name, prefix, suffix }: Command) =>
  prefix.length === 0 && [name, ...suffix].every((word) => word?.type === 'Word' && isLiteral(word));

const isLiteral = ({ parts = [] }: Word) =>
  parts.every((part) =>
    part.type === 'DoubleQuoted'
      ? part.parts.every(({ type }) => type === 'Literal')
      : part.type === 'Literal' || part.type === 'SingleQuoted',
  );
