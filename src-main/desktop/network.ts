import { session } from 'electron';
import { chromiumFetch } from './chromium-fetch.ts';
import { proxyFromEnv } from './proxy-env.ts';

/**
 * A `fetch` that goes through Chromium, and so follows the system's proxy settings and trusts the system's
 * certificates. It keeps no cookies and no cache.
 */
export function createSystemFetch(env: NodeJS.ProcessEnv, envReady: Promise<void>): typeof fetch {
  const nodeFetch = globalThis.fetch;
  let prepared: ReturnType<typeof prepare> | undefined;

  async function prepare() {
    await envReady;
    const network = session.fromPartition('network', { cache: false });
    const proxy = proxyFromEnv(env);
    if (proxy) await network.setProxy(proxy.config);
    return { network, logins: proxy?.logins ?? [] };
  }

  return async (input, init) => {
    const request = new Request(input, init);
    if (!/^https?:/.test(request.url)) return nodeFetch(request);
    prepared ??= prepare();
    const { network, logins } = await prepared;
    return chromiumFetch(request, network, logins);
  };
}
