import { closeSync, openSync } from 'node:fs';
import type { Inside, Job } from './backend.ts';
import { RUN_FOLDER } from './mounts.ts';
import { proxyVariables } from './script.ts';

const PROXY_PORT = 31_280;

/** Opens the sockets that are the only way out of a network namespace: the proxy's, and one for each granted port. */
export async function openBridges({ confinement, run, proxy, defer }: Job): Promise<Inside> {
  // A socket's path is limited to 107 bytes, however deep Limpet's folder lies.
  const folder = openSync(run, 'r');
  defer(() => closeSync(folder));
  defer(proxy.close);
  const socket = (port: number) => ({ path: `/proc/self/fd/${folder}/${port}.sock` });

  const ports = [...new Set(confinement.loopbackPorts)];
  let proxyPort = PROXY_PORT;
  while (ports.includes(proxyPort)) proxyPort++;
  await proxy.listen(socket(proxyPort));
  for (const port of ports) await proxy.forward(socket(port), port);
  return {
    run: RUN_FOLDER,
    temp: '/tmp',
    variables: proxyVariables(`http://127.0.0.1:${proxyPort}`, 'localhost,127.0.0.1,::1,0.0.0.0'),
    bridges: [...ports, proxyPort],
  };
}
