import tls from 'node:tls';
import { Agent, EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** Makes this process honour the proxy variables and the system's certificates. */
export function useSystemNetwork(): void {
  tls.setDefaultCACertificates([...new Set([...tls.getCACertificates('default'), ...tls.getCACertificates('system')])]);
  // Each request has its own timeout, which for a local model is longer than undici's five minutes.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const direct = new Agent(patient);
  setGlobalDispatcher(
    new EnvHttpProxyAgent(patient).compose(
      (throughProxy) => (request, handler) =>
        LOOPBACK.test(new URL(request.origin ?? '').hostname)
          ? direct.dispatch(request, handler)
          : throughProxy(request, handler),
    ),
  );
}
