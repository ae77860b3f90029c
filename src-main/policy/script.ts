import { basename } from 'node:path';
import { type Command, parse, type Redirect, type Word } from 'unbash';

/** Undefined stands for a word that is known only when the command runs. */
export type Call = (string | undefined)[];

/** Every part of a command line, nested ones included. */
export interface Script {
  calls: Call[];
  redirects: { path: string | undefined; write: boolean }[];
  /** It sets variables, defines functions, loops or the like, so its parts do not tell the whole story. */
  dynamic: boolean;
  /** It is `cd <folder> && …`, so everything after runs there or not at all. */
  startsWithCd?: boolean;
}

const MAX_NESTING = 4;
/** The parser knows bash, and dash reads some of its syntax, such as `&>`, as two commands. */
const SAME_IN_EVERY_SHELL = /^([\w ./=:,@+|;-]|&&)*$/;
const PLAIN_NODES = new Set(
  `Script Statement Pipeline AndOr Command Subshell BraceGroup CompoundList Redirected If Elif Redirect FileDescriptor Word Literal
   SingleQuoted DoubleQuoted Glob CommandExpansion HereString HereDoc HereDocDelimiter HereDocBody`.split(/\s+/),
);

/** Undefined if it does not parse. */
export function parseBash(command: string, depth = 0): Script | undefined {
  const script: Script = { calls: [], redirects: [], dynamic: false };
  let broken = depth > MAX_NESTING;

  function addCall({ name, suffix }: Command): void {
    if (!name) return;
    const call = unwrap([name, ...suffix].filter((part) => part.type === 'Word').map(literal));
    const [program = '', flag, inner] = call;
    const nested =
      /^(\/(usr\/)?bin\/)?(ba|da)?sh$/.test(program) &&
      flag === '-c' &&
      call.length === 3 &&
      inner !== undefined &&
      (program.endsWith('bash') || SAME_IN_EVERY_SHELL.test(inner));
    const parsed = nested ? parseBash(inner, depth + 1) : { calls: [call], redirects: [], dynamic: false };
    if (!parsed) broken = true;
    script.calls.push(...(parsed?.calls ?? []));
    script.redirects.push(...(parsed?.redirects ?? []));
    script.dynamic ||= parsed?.dynamic ?? false;
  }

  function addRedirect({ operator, target }: Redirect): void {
    const path = target && literal(target);
    const isDescriptor = operator.endsWith('&') && /^(\d+|-)$/.test(path ?? '');
    if (!isDescriptor && path !== '/dev/null') script.redirects.push({ path, write: operator !== '<' });
  }

  // unbash's fields are lazy, and only a walk by JSON sees the commands nested in words.
  try {
    JSON.stringify(
      parse(command),
      (_key, node: { type?: unknown; errors?: unknown[]; background?: boolean; script?: unknown } | null) => {
        if (typeof node?.type !== 'string') return node;
        if (node.errors?.length || (node.type === 'CommandExpansion' && !node.script)) broken = true;
        if (!PLAIN_NODES.has(node.type) || node.background) script.dynamic = true;
        if (node.type === 'Command') addCall(node as Command);
        if (node.type === 'Redirect') addRedirect(node as Redirect);
        return node;
      },
    );
  } catch {
    return undefined;
  }
  return broken ? undefined : { ...script, startsWithCd: /^cd +[^;&|\n]+&&(?![\s\S]*(\|\||[;\n]))/.test(command) };
}

function literal({ parts = [], value, text }: Word): string | undefined {
  const plain = parts.every((part) =>
    part.type === 'DoubleQuoted'
      ? part.parts.every(({ type }) => type === 'Literal')
      : part.type === 'Literal' || part.type === 'SingleQuoted',
  );
  // `~/x` is understood, but not `~user`, nor a quoted `~` that the shell leaves alone.
  return plain && (!value.startsWith('~') || /^~(\/|$)/.test(text)) ? value : undefined;
}

/** Looks through the wrappers that only run their arguments. */
function unwrap(call: Call): Call {
  const [name, next = '-'] = call;
  if (name === undefined || name !== basename(name) || next.startsWith('-')) return call;
  if (name === 'timeout' && /^[\d.]+[smh]?$/.test(next) && call.length > 2) return unwrap(call.slice(2));
  return ['nice', 'command', 'env'].includes(name) && !next.includes('=') ? unwrap(call.slice(1)) : call;
}
