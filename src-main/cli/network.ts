import tls from 'node:tls';
import { Agent, EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';

/** Makes this process's `fetch` honour the proxy variables and the system's certificates. */
export function useSystemNetwork(): void {
  // Each request has its own timeout, which for a local model is longer than undici's five minutes.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const direct = new Agent(patient);
  let certificatesLoaded = false;
  setGlobalDispatcher(
    new EnvHttpProxyAgent(patient).compose((throughProxy) => (request, handler) => {
      const { protocol, hostname } = new URL(request.origin ?? '');
      // Reading them takes a tenth of a second, which a local model should not wait for.
      if (protocol === 'https:' && !certificatesLoaded) {
        certificatesLoaded = true;
        tls.setDefaultCACertificates([...tls.getCACertificates('default'), ...tls.getCACertificates('system')]);
      }
      return /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname)
        ? direct.dispatch(request, handler)
        : throughProxy(request, handler);
    }),
  );
}
