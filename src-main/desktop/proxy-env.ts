import { unescape as percentDecode } from 'node:querystring';

export interface ProxyLogin {
  host: string;
  username: string;
  password: string;
}

interface EnvProxy {
  /** In the form that Chromium takes. */
  config: { proxyRules: string; proxyBypassRules: string };
  /** The proxies whose address holds a user name. */
  logins: ProxyLogin[];
}

/** The proxies named by HTTPS_PROXY, HTTP_PROXY and NO_PROXY, or undefined to follow the system's settings. */
export function proxyFromEnv(env: NodeJS.ProcessEnv): EnvProxy | undefined {
  const read = (name: string) => (env[name.toLowerCase()] || env[name] || '').trim();
  const http = parseProxy('HTTP_PROXY', read('HTTP_PROXY'));
  const https = parseProxy('HTTPS_PROXY', read('HTTPS_PROXY')) ?? http;
  if (!https) return undefined;

  const rule = (scheme: string, proxy: URL) => `${scheme}=${proxy.protocol.replace('5h', '5')}//${proxy.host}`;
  return {
    config: {
      proxyRules: [...(http ? [rule('http', http)] : []), rule('https', https)].join(';'),
      proxyBypassRules: read('NO_PROXY')
        .split(/[\s,]+/)
        .filter(Boolean)
        .flatMap(bypassRules)
        .join(','),
    },
    logins: [https, ...(http ? [http] : [])]
      .filter(({ username }) => username)
      .map(({ hostname, username, password }) => ({
        host: hostname,
        username: percentDecode(username),
        password: percentDecode(password),
      })),
  };
}

function parseProxy(name: string, value: string): URL | undefined {
  if (!value) return undefined;
  const address = value.includes('://') ? value : `http://${value}`;
  // The value may hold a password, so the message leaves it out.
  if (!URL.canParse(address)) throw new Error(`${name} is not an address such as http://proxy.example:8080.`);
  return new URL(address);
}

/** In NO_PROXY a name covers its subdomains too; Chromium needs a rule for each. */
function bypassRules(entry: string): string[] {
  const isAddressOrAll = /^[\d.]+(:\d+)?$|^\*$|\/|:.*:/.test(entry);
  if (isAddressOrAll) return [entry];
  const name = entry.replace(/^\*?\./, '');
  return [name, `*.${name}`];
}
