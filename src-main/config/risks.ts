import { statSync } from 'node:fs';
import { basename } from 'node:path';
import JSON5 from 'json5';
import type { Finding, FoundCredential, SandboxStatus } from '../protocol/safety.ts';
import { isInside } from '../store/files.ts';
import { valueAt } from './outline.ts';
import { type Env, pathsIn, resolveTyped, userHome } from './paths.ts';
import type { Config } from './schema.ts';
import { findToken } from './token.ts';

const MIN_TOKEN_LENGTH = 24;
/** Shorter keys are stand-ins, such as "ollama". */
const MIN_KEY_LENGTH = 12;
const RUNS_CODE =
  /^((ba|z|da|k|c|tc|fi)?sh|pwsh|powershell|cmd|python|pypy|node(js)?|deno|bun|npx|ruby|perl|php|lua|tclsh|osascript|[gmn]?awk|sed|env|xargs|find|sudo|busybox|make)[\d.]*(\.exe)?$/i;

export interface Installation {
  config: Config;
  /** As it was typed, before `${NAME}` is filled in. */
  configText: string;
  /** Limpet's own folder. */
  home: string;
  env: Env;
  /** Whether an address is on this computer or its network. */
  isLocal(url: string): boolean;
  sandbox: SandboxStatus;
  rules: { description: string; wide: boolean }[];
  /** Whether any secret is in the file that stands in for a keychain. */
  secretsInFile: boolean;
  foundCredentials: Pick<FoundCredential, 'path' | 'line'>[];
}

type Risks = Generator<Finding>;

const finding = (severity: Finding['severity']) => (message: string, fix: string) => ({ severity, message, fix });
const [high, medium, low] = [finding('high'), finding('medium'), finding('low')];

/** What makes this installation less safe than a fresh one, the worst first. No finding holds a secret. */
export function findRisks(installation: Installation): Finding[] {
  const findings = [inGateway, inCommands, inKeys, inFolders, inSpending].flatMap((look) => [...look(installation)]);
  return ['high', 'medium', 'low'].flatMap((level) => findings.filter(({ severity }) => severity === level));
}

function* inGateway({ config, home, env, isLocal }: Installation): Risks {
  const onNetwork = config.gateway.bind === 'lan';
  if (onNetwork) {
    yield medium(
      'Other computers can reach Limpet, and its token and your chats cross the network unencrypted.',
      'Set gateway.bind to "loopback", and connect through SSH, a VPN or a reverse proxy with HTTPS.',
    );
  }
  const token = findToken(config, pathsIn(home), env);
  if (token && token.length < MIN_TOKEN_LENGTH) {
    yield (onNetwork ? high : medium)(
      `The gateway token has only ${token.length} characters. Whoever guesses it acts as you.`,
      `Use ${MIN_TOKEN_LENGTH} or more random ones, or remove gateway.auth.token and LIMPET_GATEWAY_TOKEN to have one made.`,
    );
  }
  for (const origin of config.gateway.controlUi.allowedOrigins) {
    if (!isPlainHttp(origin) || isLocal(origin)) continue;
    yield medium(
      `The dashboard is served from ${new URL(origin).host} without encryption.`,
      'Serve it over HTTPS, and change gateway.controlUi.allowedOrigins to match.',
    );
  }
}

function* inCommands({ config, sandbox, rules }: Installation): Risks {
  const { security, safeBins } = config.tools.exec;
  for (const { description } of rules.filter(({ wide }) => wide))
    yield medium(`A saved rule allows a great deal: ${description}`, 'Revoke it in Settings, and grant less.');
  if (security === 'deny') return;
  if (security === 'full') {
    yield high(
      'Any command may run outside the sandbox, so a web page that misleads the assistant can do all that you can.',
      'Set tools.exec.security to "allowlist".',
    );
  }
  if (config.agents.defaults.sandbox.mode === 'off') {
    yield medium(
      'The sandbox is off: a command that you allow can reach all your files and the network.',
      'Set agents.defaults.sandbox.mode to "all".',
    );
  } else if (sandbox.backend === 'none') {
    yield medium(
      'No sandbox works here: a command that you allow can reach all your files and the network.',
      sandbox.reason ?? 'Install Docker or Podman, and choose it as the sandbox in Settings.',
    );
  }
  for (const program of safeBins.filter((name) => RUNS_CODE.test(basename(name))))
    yield high(
      `${program} counts as a harmless filter, but it can run any code.`,
      'Remove it from tools.exec.safeBins.',
    );
}

function* inKeys({ config, configText, isLocal, secretsInFile, foundCredentials }: Installation): Risks {
  const providers = Object.entries(config.models.providers);
  const { search } = config.tools.web;
  const keyPaths = providers.flatMap(([id, { headers = {} }]) => [
    ['models', 'providers', id, 'apiKey'],
    ...Object.keys(headers)
      .filter((name) => /key|token|secret|authorization/i.test(name))
      .map((name) => ['models', 'providers', id, 'headers', name]),
  ]);
  const typed = typedSettings(configText);
  for (const path of [...keyPaths, ['tools', 'web', 'search', 'apiKey']]) {
    const value = valueAt(typed, path);
    if (typeof value !== 'string' || value.length < MIN_KEY_LENGTH || /\$\{\w+\}/.test(value)) continue;
    yield medium(
      `${path.join('.')} is typed into limpet.json, from where it gets into backups and copies.`,
      `Remove it, and enter the key in Settings or refer to a variable as "\${NAME}".`,
    );
  }
  for (const [key, { baseUrl }] of [
    ...providers.map(([id, provider]) => [`models.providers.${id}`, provider] as const),
    ['tools.web.search', search] as const,
  ]) {
    if (!baseUrl || !isPlainHttp(baseUrl) || isLocal(baseUrl)) continue;
    yield high(
      `What is sent to ${new URL(baseUrl).host}, any key included, crosses the internet unencrypted.`,
      `Start ${key}.baseUrl with https://.`,
    );
  }
  for (const { path, line } of foundCredentials) {
    yield medium(
      `Line ${line} of ${path} seems to hold a key or password, which the model can read.`,
      'Move it to the secrets, in Settings.',
    );
  }
  if (secretsInFile) {
    yield low(
      'Some secrets are in a file that only you can read, because no keychain answered.',
      'Set up a keychain, such as GNOME Keyring or KWallet, and enter them again.',
    );
  }
}

function* inFolders({ config, home, env }: Installation): Risks {
  const workspace = resolveTyped(config.agents.defaults.workspace, home, env);
  if (isInside(workspace, userHome(env))) {
    yield high(
      'The workspace holds your whole home folder, so the assistant reads and changes your files without asking.',
      'Give agents.defaults.workspace a folder of its own, and grant other folders as they are needed.',
    );
  }
  // Windows has access lists, of which these bits say nothing.
  if (process.platform === 'win32') return;
  const modeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  const paths = pathsIn(home);
  const isOpen = (modeOf(home) & 0o077) !== 0;
  if (isOpen) yield high(`Other users of this computer can open ${home}.`, `Run: chmod 700 "${home}"`);
  for (const path of [paths.token, paths.secrets].filter((file) => modeOf(file) & 0o077))
    yield (isOpen ? high : low)(`${path} is not marked as yours alone.`, `Run: chmod 600 "${path}"`);
  if (modeOf(workspace) & 0o002 && !isInside(home, workspace)) {
    yield high(
      "Other users of this computer can write to the workspace, and so change the assistant's instructions.",
      `Run: chmod o-w "${workspace}"`,
    );
  }
}

function* inSpending({ config: { spend } }: Installation): Risks {
  if (spend.dailyLimit === 0) yield medium('There is no daily limit on spending.', 'Set spend.dailyLimit above 0.');
  if (spend.dailyUnpricedTokens === 0)
    yield low('Remote models with no known price have no daily limit.', 'Set spend.dailyUnpricedTokens above 0.');
}

const isPlainHttp = (url: string) => /^http:/i.test(url);

/** A syntax error is reported elsewhere. */
function typedSettings(text: string): unknown {
  try {
    return JSON5.parse(text);
  } catch {
    return {};
  }
}
