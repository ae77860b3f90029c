import type { Env } from '../../config/paths.ts';
import type { Inside } from './backend.ts';
import type { Confinement } from './confinement.ts';

/** Sockets, agents, displays, proxies and folders of the owner's, none of which is there inside. */
const HOST_VARIABLE =
  /^(SSH_|GPG_|DBUS_|XDG_|GNOME_KEYRING_|VSCODE_|TMUX|PULSE_|GIT_CONFIG_(GLOBAL|SYSTEM)$)|(_SOCK|SOCKET|ASKPASS|DISPLAY)$|^(XAUTHORITY|SESSION_MANAGER|SWAYSOCK|I3SOCK|DOCKER_HOST|CONTAINER_HOST|TMP|TEMP|OLDPWD|PWD|npm_config_cache|(npm_config_)?(https?|all|ftp|no)?_?proxy)$/i;

export const withoutHostVariables = (env: Env): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !HOST_VARIABLE.test(name)));

export function proxyVariables(url: string, direct: string): Env {
  const lower = { http_proxy: url, https_proxy: url, no_proxy: direct };
  const upper = Object.fromEntries(Object.entries(lower).map(([name, value]) => [name.toUpperCase(), value]));
  return { ...lower, ...upper, YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url, NODE_USE_ENV_PROXY: '1' };
}

function quote(text: string): string {
  if (text.includes('\0')) throw new Error('A command and its variables cannot hold a NUL character.');
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

const NODE_BRIDGE = `const net = require("net"), [port, path] = process.argv.slice(1);
net.createServer({ allowHalfOpen: true }, (near) => {
  const far = net.connect({ path, allowHalfOpen: true });
  near.on("error", () => far.destroy()).pipe(far).on("error", () => near.destroy()).pipe(near);
}).listen(+port, "127.0.0.1", () => console.log("listening on", port));`;

/** Returns once the port listens, or the command's first connection could come too soon. Most images lack socat. */
const BRIDGE = `bridge() {
  if command -v socat; then set -- socat -d -d -t 600 "TCP4-LISTEN:$1,bind=127.0.0.1,fork,backlog=512" "UNIX-CONNECT:$2"
  else set -- node -e '${NODE_BRIDGE}' "$1" "$2"; fi
  (trap '' PIPE; "$@" 2>&1 &) | { while read -r line; do case $line in *"listening on"*) exit 0; esac; done; exit 1; }
}`;

const NO_BRIDGE = '[If this needed the network: the sandbox has none until socat is installed.]';

/** What `/bin/sh` runs inside the sandbox. */
export function startScript({ command, cwd }: Confinement, { run, variables, bridges }: Inside): string {
  const calls = bridges.map((port) => `bridge ${port} ${quote(`${run}/${port}.sock`)}`);
  const exports = Object.entries(variables).flatMap(([name, value]) =>
    value !== undefined && /^[A-Za-z_]\w*$/.test(name) ? [`command export ${name}=${quote(value)} 2>/dev/null`] : [],
  );
  return [
    BRIDGE,
    // The proxy's comes last, and so decides.
    `(${calls.join('; ') || ':'}) </dev/null >/dev/null 2>&1; limpet_offline=$?`,
    // Without --norc, bash takes a socket on its standard input for a remote login.
    'if limpet_bash=$(command -v bash); then set -- "$limpet_bash" --norc; else set -- /bin/sh; fi',
    `set -- "$@" -c ${quote(command)}`,
    `cd ${quote(cwd)} 2>/dev/null || { printf '%s\\n' ${quote(`The sandbox does not show ${cwd}.`)} >&2; exit 1; }`,
    ...exports,
    '[ $limpet_offline = 0 ] && exec "$@"',
    `"$@" || { limpet_code=$?; echo '${NO_BRIDGE}' >&2; exit $limpet_code; }`,
  ].join('\n');
}
