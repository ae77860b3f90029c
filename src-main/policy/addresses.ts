import { BlockList, isIP } from 'node:net';

/** The IPv4 ranges that are not public unicast. */
const SPECIAL_V4 = [
  ['0.0.0.0', 8],
  ['10.0.0.0', 8],
  ['100.64.0.0', 10],
  ['127.0.0.0', 8],
  ['169.254.0.0', 16],
  ['172.16.0.0', 12],
  ['192.0.0.0', 24],
  ['192.0.2.0', 24],
  ['192.88.99.0', 24],
  ['192.168.0.0', 16],
  ['198.18.0.0', 15],
  ['198.51.100.0', 24],
  ['203.0.113.0', 24],
  ['224.0.0.0', 3],
] as const;

type Range = readonly [network: string, bits: number];

const familyOf = (ip: string) => (isIP(ip) === 4 ? 'ipv4' : 'ipv6');

/** A list matches the mapped form (`::ffff:10.0.0.1`) of its IPv4 ranges by itself. */
function ranges(...all: Range[]): (ip: string) => boolean {
  const list = new BlockList();
  for (const [network, bits] of all) list.addSubnet(network, bits, familyOf(network));
  return (ip) => isIP(ip) !== 0 && list.check(ip, familyOf(ip));
}

/** The same range as NAT64 and as 6to4 write it. */
function insideV6([network, bits]: Range): Range[] {
  const hex = Buffer.from(network.split('.').map(Number)).toString('hex');
  const groups = `${hex.slice(0, 4)}:${hex.slice(4)}`;
  return [
    [`64:ff9b::${groups}`, 96 + bits],
    [`2002:${groups}::`, 16 + bits],
  ];
}

const mayBePublic = ranges(['0.0.0.0', 0], ['2000::', 3], ['64:ff9b::', 96]);
const isSpecial = ranges(
  ...SPECIAL_V4,
  ...SPECIAL_V4.flatMap(insideV6),
  ['2001::', 23],
  ['2001:db8::', 32],
  ['3fff::', 20],
);
const isThisComputer = ranges(['127.0.0.0', 8], ['0.0.0.0', 8], ['::', 127]);

/** Without the brackets of a URL, or the zone of a link-local address. */
export const bareHost = (host: string) => host.replace(/^\[(.*)\]$/, '$1').replace(/%.*/, '');

/** True for all but public unicast, and for what is no address at all. IPv4 inside IPv6 is judged as that IPv4 address. */
export function isPrivateAddress(ip: string): boolean {
  const address = bareHost(ip);
  return !mayBePublic(address) || isSpecial(address);
}

/** Whether a name or address means this computer, in any spelling that a URL accepts (`127.1`, `2130706433`). */
export function isLoopback(hostOrIp: string): boolean {
  const given = bareHost(hostOrIp);
  const host = isIP(given) || !URL.canParse(`http://${given}`) ? given : new URL(`http://${given}`).hostname;
  return isThisComputer(host) || /(^|\.)localhost\.?$/.test(host);
}
