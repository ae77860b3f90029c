import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { messageOf, Refusal } from '../protocol/frames.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type FoundCredential, type NamedSecret, SecretName } from '../protocol/safety.ts';
import { createQueue, digest, withUnixNewlines, writeAtomically } from '../store/files.ts';
import { type Credential, findCredentials } from './credentials.ts';
import type { Redactor } from './redactor.ts';
import type { Secrets } from './secrets.ts';

const MAX_FOUND_PER_FILE = 50;
const PREVIEW_CHARS = 60;

/** A secret becomes a variable of a command, and these would change what runs, or where it connects. */
const STEERING_VARIABLE =
  /^(PATH|PATHEXT|HOME|USER|USERNAME|USERPROFILE|LOGNAME|SHELL|SHELLOPTS|COMSPEC|SYSTEMROOT|WINDIR|(LOCAL)?APPDATA|PWD|OLDPWD|CDPATH|IFS|ENV|BASH_ENV|BASHOPTS|ZDOTDIR|PS[0-4]|PROMPT_COMMAND|TERM|LANG|TZ|TMP|TEMP|TMPDIR|EDITOR|VISUAL|PAGER|NODE_(OPTIONS|PATH|EXTRA_CA_CERTS)|PYTHON(PATH|HOME|STARTUP)|PERL5(LIB|OPT)|RUBY(LIB|OPT)|JAVA_TOOL_OPTIONS|PSMODULEPATH|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|(HTTPS?|ALL|NO)_PROXY|\w+_ASKPASS|GIT_(SSH|CONFIG|EXEC|DIR)\w*|(LD|DYLD|LC|XDG|LIMPET)_\w*)$/;

type Files = { path: string }[];

export type Vault = ReturnType<typeof openVault>;

/** The secrets that the owner named. The keys of model providers share their store, and are out of reach from here. */
export function openVault({ secrets, redactor }: { secrets: Secrets; redactor: Redactor }) {
  const inOrder = createQueue();
  // Without it, an id would be a hash that a weak password could be guessed from.
  const salt = randomUUID();
  const idOf = (path: string, { value }: Credential) => digest(`${salt}\0${path}\0${value}`);
  const all = (): NamedSecret[] =>
    secrets
      .describe()
      .filter(({ name }) => isName(name))
      .sort((a, b) => a.name.localeCompare(b.name));

  async function value(name: string): Promise<string | undefined> {
    const secret = isName(name) ? await secrets.get(name) : undefined;
    redactor.addNamedSecret(secret);
    return secret;
  }

  async function set(name: string, secret: string | undefined, givenHosts: string[]): Promise<NamedSecret> {
    if (!isName(name)) throw new Refusal('A name has capitals, digits and underscores, such as GITHUB_TOKEN.');
    if (STEERING_VARIABLE.test(name))
      throw new Refusal(`${name} is a variable that programs rely on. Choose another name, such as GITHUB_TOKEN.`);
    if (secret === '' || secret?.includes('\0'))
      throw new Refusal('A secret cannot be empty or hold a null character.');
    const hosts = [...new Set(givenHosts.map(normaliseHost))];
    redactor.addNamedSecret(secret);
    await (secret === undefined ? secrets.setHosts(name, hosts) : secrets.set(name, secret, hosts));
    return { name, hosts, storage: (await secrets.where(name)) ?? 'file' };
  }

  async function move(id: string, name: string, hosts: string[], files: Files): Promise<NamedSecret> {
    for (const { path } of files) {
      const credential = (await scan(path)).credentials.find((each) => idOf(path, each) === id);
      if (!credential) continue;
      const secret = withUnixNewlines(credential.value);
      if (![undefined, secret].includes(await value(name)))
        throw new Refusal(`There is already another secret called ${name}. Choose a new name.`);
      const stored = await set(name, secret, hosts);
      await replaceInFile(path, credential.value, `$${name}`).catch((error: unknown) => {
        throw new Refusal(`${name} is stored, but it is still in the file too: ${messageOf(error)}`);
      });
      return stored;
    }
    throw new Refusal('That key is no longer in the file.');
  }

  return {
    list: async () => all(),

    /** For planning a tool call, which a damaged store must not stop. */
    names(): NamedSecret[] {
      try {
        return all();
      } catch {
        return [];
      }
    },

    value,
    set,

    async delete(name: string): Promise<void> {
      if (isName(name)) await secrets.delete(name);
    },

    /** A key that a file holds twice is listed once. */
    async found(files: Files): Promise<FoundCredential[]> {
      const found = new Map<string, FoundCredential>();
      for (const { path } of files) {
        const { text, credentials } = await scan(path);
        const lines = replaced(text, credentials, ({ value }) => `••••••••${value.replace(/[^\n]/g, '')}`).split('\n');
        for (const credential of credentials.slice(0, MAX_FOUND_PER_FILE)) {
          const { line, suggestedName } = credential;
          const id = idOf(path, credential);
          if (!found.has(id)) found.set(id, { id, path, line, suggestedName, preview: shorten(lines[line - 1] ?? '') });
        }
      }
      return [...found.values()];
    },

    move: (id: string, name: string, hosts: string[], files: Files) => inOrder(() => move(id, name, hosts, files)),
  };
}

const isName = (name: string) => SecretName.safeParse(name).success;

function normaliseHost(given: string): string {
  const typed = given.trim();
  // A URL drops its scheme's usual port, which is right for a pasted address, but not for `name:80`.
  const isUrl = /^https?:\/\//i.test(typed);
  const address = isUrl ? typed : `http://${typed}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const name = url?.hostname.replace(/\.$/, '') ?? '';
  if (!url || !/^([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/.test(name) || (!isUrl && /@|:\/\//.test(typed)))
    throw new Refusal('A host is one name, such as api.github.com or nas.local:8123, with no * in it.');
  const port = url.port || (!isUrl && /^[^/]*:80(\/|$)/.test(typed) ? '80' : '');
  return port ? `${name}:${port}` : name;
}

/** A file that is missing, too large or not text holds nothing. */
async function scan(path: string): Promise<{ text: string; credentials: Credential[] }> {
  const info = await stat(path).catch(() => undefined);
  const bytes = info?.isFile() && info.size <= LIMITS.editorBytes && (await readFile(path).catch(() => undefined));
  const text = bytes && isUtf8(bytes) ? bytes.toString() : '';
  return { text, credentials: findCredentials(text, { labelled: true }) };
}

function replaced(text: string, credentials: Credential[], by: (credential: Credential) => string): string {
  let result = '';
  let end = 0;
  for (const credential of credentials) {
    result += text.slice(end, credential.index) + by(credential);
    end = credential.index + credential.value.length;
  }
  return result + text.slice(end);
}

/** Reads the file afresh, because the keychain may have kept us waiting. */
async function replaceInFile(path: string, value: string, reference: string): Promise<void> {
  const { text, credentials } = await scan(path);
  const places = credentials.filter((each) => each.value === value);
  if (places.length > 0)
    await writeAtomically(
      path,
      replaced(text, places, () => reference),
    );
}

function shorten(line: string): string {
  const mask = line.indexOf('••••••••');
  return line.slice(Math.max(0, mask - PREVIEW_CHARS), mask + PREVIEW_CHARS).trim();
}
