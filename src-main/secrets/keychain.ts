const SERVICE = 'Limpet';
/** Long enough for the owner to answer the system's unlock prompt. */
const TIMEOUT_MS = 60_000;

type Keytar = typeof import('keytar');

/** keytar is optional and links to libsecret, so it loads on first use. Throws where there is no keychain. */
async function withKeytar<T>(use: (keytar: Keytar) => Promise<T>): Promise<T> {
  const { default: keytar } = await import('keytar');
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('it did not answer')), TIMEOUT_MS);
    use(keytar)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

export const keychain = {
  get: (account: string) => withKeytar((keytar) => keytar.getPassword(SERVICE, account)),
  set: (account: string, value: string) => withKeytar((keytar) => keytar.setPassword(SERVICE, account, value)),
  delete: (account: string) => withKeytar((keytar) => keytar.deletePassword(SERVICE, account)),
};
