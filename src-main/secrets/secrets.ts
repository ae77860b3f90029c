import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf, Refusal } from '../protocol/frames.ts';
import { createQueue, writeAtomically } from '../store/files.ts';
import { keychain } from './keychain.ts';

/** Windows holds at most 2,560 bytes in one credential, and sign-in tokens are longer. */
const PART_LENGTH = 2000;

const hosts = z.array(z.string()).optional();
const Stored = z.union([z.object({ keychain: z.array(z.string()), hosts }), z.object({ value: z.string(), hosts })]);
type Stored = z.infer<typeof Stored>;
const SecretsFile = z.object({ version: z.literal(1), secrets: z.record(z.string(), Stored) });

const storageOf = (stored: Stored): 'keychain' | 'file' => ('keychain' in stored ? 'keychain' : 'file');
const accountsOf = (stored: Stored | undefined) => (stored && 'keychain' in stored ? stored.keychain : []);

export type Secrets = ReturnType<typeof openSecrets>;

/**
 * Named secrets. The file lists the keychain entries that hold each, so the keychain is never woken for nothing;
 * with no keychain, the file holds the value itself.
 */
export function openSecrets(path: string) {
  const inOrder = createQueue();
  const values = new Map<string, string>();
  let index: Record<string, Stored> | undefined;

  function list(): Record<string, Stored> {
    try {
      index ??= existsSync(path) ? SecretsFile.parse(JSON.parse(readFileSync(path, 'utf8'))).secrets : {};
      return index;
    } catch {
      throw new Refusal(
        `${path} is damaged, or from a newer Limpet. Move it away and enter your keys again.`,
        'UNAVAILABLE',
      );
    }
  }

  async function replace(name: string, stored: Stored | undefined): Promise<void> {
    const { [name]: old, ...others } = list();
    const secrets = stored ? { ...others, [name]: stored } : others;
    await writeAtomically(path, JSON.stringify({ version: 1, secrets }, null, 2), 0o600);
    index = secrets;
    values.delete(name);
    const unused = accountsOf(old).filter((account) => !accountsOf(stored).includes(account));
    await Promise.allSettled(unused.map(keychain.delete));
  }

  return {
    names: async () => Object.keys(list()),

    async where(name: string): Promise<'keychain' | 'file' | undefined> {
      const stored = list()[name];
      return stored && storageOf(stored);
    },

    /** All but the values. */
    describe: () =>
      Object.entries(list()).map(([name, stored]) => ({ name, hosts: stored.hosts ?? [], storage: storageOf(stored) })),

    get: (name: string) =>
      inOrder(async (): Promise<string | undefined> => {
        const stored = list()[name];
        if (!stored || 'value' in stored) return stored?.value;
        if (!values.has(name)) values.set(name, await fromKeychain(stored.keychain));
        return values.get(name);
      }),

    set: (name: string, value: string, hosts?: string[]) =>
      inOrder(async () => {
        list();
        await replace(name, { ...(await toKeychain(name, value).catch(() => ({ value }))), hosts });
        values.set(name, value);
      }),

    setHosts: (name: string, hosts: string[]) =>
      inOrder(async () => {
        const stored = list()[name];
        if (!stored) throw new Refusal(`There is no secret called ${name}. Enter its value too.`);
        await replace(name, { ...stored, hosts });
      }),

    delete: (name: string) => inOrder(() => replace(name, undefined)),
  };
}

/** New entries get new names, so a crash half way leaves the old secret whole. */
async function toKeychain(name: string, value: string): Promise<Stored> {
  const id = randomUUID().slice(0, 8);
  const accounts: string[] = [];
  for (let at = 0; at < value.length; at += PART_LENGTH) {
    const account = `${name} ${id}-${accounts.length + 1}`;
    await keychain.set(account, value.slice(at, at + PART_LENGTH));
    accounts.push(account);
  }
  return { keychain: accounts };
}

async function fromKeychain(accounts: string[]): Promise<string> {
  const parts = await Promise.all(accounts.map(keychain.get)).catch((error: unknown) => {
    throw new Refusal(
      `The system keychain is locked or out of reach (${messageOf(error)}). Unlock it and try again.`,
      'UNAVAILABLE',
    );
  });
  if (parts.includes(null))
    throw new Refusal('The key is no longer in the system keychain. Enter it again in Settings.', 'UNAVAILABLE');
  return parts.join('');
}
