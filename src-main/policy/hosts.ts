import { isIP } from 'node:net';
import { isLoopback, isPrivateAddress } from './addresses.ts';
import { REGISTRIES } from './rules.ts';

/** Where npm, Yarn, pip, Cargo, Go, Maven, Gradle, RubyGems, NuGet, Composer and conda get packages. */
const REGISTRY_HOSTS =
  `registry.npmjs.org registry.yarnpkg.com pypi.org files.pythonhosted.org crates.io index.crates.io static.crates.io
  proxy.golang.org sum.golang.org repo.maven.apache.org repo1.maven.org plugins.gradle.org rubygems.org index.rubygems.org api.nuget.org
  repo.packagist.org conda.anaconda.org`.split(/\s+/);

/** `name` or `name:port` in lower case, from however the model wrote it. */
export function normalHost(text: string): string {
  const address = text.includes('://') ? text : `none://${text}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const hostname = url && URL.canParse(`http://${url.hostname}`) ? new URL(`http://${url.hostname}`).hostname : '';
  if (!/^([a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[\da-f:]+\])$/.test(hostname))
    throw new Error(`"${text}" is not a host. Write name, name:port or ${REGISTRIES}.`);
  if (isLoopback(hostname) && !url?.port) throw new Error(`Name the port too, as in ${hostname}:8080.`);
  return url?.port ? `${hostname}:${url.port}` : hostname;
}

export function splitHost(host: string): { name: string; port: number | undefined } {
  const [, name = '', port] =
    /^\[?(.*?)\]?(?::(\d+))?$/.exec(host.includes(']') || host.split(':').length < 3 ? host : `[${host}]`) ?? [];
  return { name, port: port ? Number(port) : undefined };
}

export const isRegistry = (host: string) => REGISTRY_HOSTS.includes(host);

/** A grant with no port is for the web's two, and never leads to a private address unless it is one. */
export function reaches(granted: string[], host: string, port: number, address?: string): boolean {
  const wanted = host.replace(/^\[|\]$|\.$/g, '');
  return granted
    .flatMap((each) => (each === REGISTRIES ? REGISTRY_HOSTS : each))
    .map(splitHost)
    .some(({ name, port: grantedPort }) => {
      if (name !== wanted && !(isLoopback(name) && isLoopback(wanted))) return false;
      if (grantedPort === undefined)
        return [80, 443].includes(port) && (!address || isIP(name) !== 0 || !isPrivateAddress(address));
      return port === grantedPort;
    });
}
