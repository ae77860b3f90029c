import type { Env } from '../config/paths.ts';

export const MASK = '[secret hidden by Limpet]';

/** Shorter values, such as the "ollama" that stands in for a key, would match ordinary text. */
const MIN_LENGTH = 12;
const MIN_NAMED_LENGTH = 6;
const SECRET_NAME =
  /(^|[_-])(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)([_-]|$)|(APIKEY|PASSWORD|AUTHORIZATION)$/i;

const PASSWORD_IN_URL = /:\/\/[^/\s:@]*:[^/\s@]*@/;

export type Redactor = ReturnType<typeof createRedactor>;

/** Knows the secrets in use, to keep them out of tool results, errors, logs and commands. */
export function createRedactor() {
  const known = new Set<string>();
  const add = (value: string | undefined) => void (value && value.length >= MIN_LENGTH && known.add(value));
  return {
    add,

    /** For what the owner has called a secret, which may well be a short password. */
    addNamedSecret: (value: string | undefined) => void (value && value.length >= MIN_NAMED_LENGTH && known.add(value)),

    /** Takes the variables or headers whose names say that they are secret. A path to a secret is not one. */
    addNamed(values: Env): void {
      for (const [name, value = ''] of Object.entries(values)) {
        if (SECRET_NAME.test(name) && !/^([~/]|\w:\\)/.test(value)) add(value.replace(/^(Bearer|Basic) /, ''));
      }
    },

    redact(text: string): string {
      let result = text;
      for (const secret of known) result = result.replaceAll(secret, MASK);
      return result;
    },

    /** The environment that a command may inherit. */
    withoutSecrets: (env: Env): Env =>
      Object.fromEntries(
        Object.entries(env).filter(
          ([name, value]) =>
            !SECRET_NAME.test(name) &&
            !known.has(value ?? '') &&
            (/_proxy$/i.test(name) || !PASSWORD_IN_URL.test(value ?? '')),
        ),
      ),
  };
}
