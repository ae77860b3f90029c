export const DEFAULT_AGENT = 'main';

const PREFIX = `agent:${DEFAULT_AGENT}:`;

/** The owner's standing chat: the tray chat shows it, and `limpet agent` writes to it. */
export const MAIN_SESSION = `${PREFIX}main`;

/** Sessions under this prefix serve one stateless API call each, and are not listed. */
export const ONE_OFF_PREFIX = `${PREFIX}openai:`;

export const chatKey = (id: string) => `${PREFIX}chat:${id}`;

/** Clients may leave out the agent, as in `main`. */
export const fullKey = (key: string) => (key.startsWith('agent:') ? key : PREFIX + key);
