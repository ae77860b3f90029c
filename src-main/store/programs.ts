import which from 'which';

/** Where a program is on the PATH of the given environment. */
export function findProgram(name: string, env: Record<string, string | undefined>): string | undefined {
  return which.sync(name, { nothrow: true, path: env.PATH ?? env.Path ?? '', pathExt: env.PATHEXT }) ?? undefined;
}
