import { readFileSync } from 'node:fs';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import type { Env } from '../../config/paths.ts';

export const CA_VARIABLES = [
  'SSL_CERT_FILE',
  'NODE_EXTRA_CA_CERTS',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'REQUESTS_CA_BUNDLE',
  'PIP_CERT',
  'CARGO_HTTP_CAINFO',
  'AWS_CA_BUNDLE',
  'DENO_CERT',
];
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

/** Lets the proxy stand in for a host. Its key is only ever in memory, and only commands with a secret trust it. */
export interface Authority {
  certificate: string;
  contextFor(host: string): SecureContext;
}

/** Only the certificates: such a file may hold a private key too. */
function certificatesIn(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  } catch {
    return [];
  }
}

async function createAuthority(): Promise<Authority> {
  const { generateCa } = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js');
  const { secureContextFor } = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js');
  // The library's own factory would write the key to a file.
  const noFiles = { certPath: '', keyPath: '', trustBundlePath: '', crlDer: Buffer.alloc(0), ephemeral: false };
  const ca = { ...generateCa({ cn: 'Limpet sandbox' }), ...noFiles, leafCerts: new Map(), secureContexts: new Map() };
  return { certificate: ca.certPem, contextFor: (host) => secureContextFor(ca, host) };
}

export type Trust = ReturnType<typeof createTrust>;

/** The authorities that the owner trusts, for commands and for the proxy's own connections. */
export function createTrust(env: Env) {
  const ownersFiles = () => [...new Set(CA_VARIABLES.flatMap((name) => env[name] || []))];
  let known: { files: string; pem: string; context?: SecureContext } | undefined;
  let authority: Promise<Authority> | undefined;

  function roots() {
    const files = [...SYSTEM_BUNDLES, ...ownersFiles()];
    if (known?.files !== files.join())
      known = {
        files: files.join(),
        pem: [...new Set([...rootCertificates, ...files.flatMap(certificatesIn)])].join('\n'),
      };
    return known;
  }

  return {
    authority: () => (authority ??= createAuthority()),
    context: () => (roots().context ??= createSecureContext({ ca: roots().pem })),
    /** Undefined if the system's own will do. */
    bundle: (extra?: Authority) =>
      extra || ownersFiles().length > 0 ? `${roots().pem}\n${extra?.certificate ?? ''}` : undefined,
  };
}
