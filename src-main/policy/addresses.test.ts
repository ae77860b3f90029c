import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isLoopback, isPrivateAddress } from './addresses.ts';

const words = (text: string) => text.trim().split(/\s+/);

test('only public unicast addresses are public', () => {
  const special = words(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.9 169.254.169.254
    172.16.0.0 172.31.255.255 192.0.0.8 192.168.1.1 198.18.0.1 203.0.113.5 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 [::1] fe80::1 fe80::1%eth0 fc00::1 fd00:ec2::254 fec0::1 ff02::1 100::1 2001::1 2001:db8::1
    ::ffff:127.0.0.1 ::ffff:7f00:1 0:0:0:0:0:FFFF:A00:1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::a9fe:a9fe 64:ff9b:1::1
    2002:7f00:1:: 2002:c0a8:101::5 example.com 1.2.3`);
  const open = words(`1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0
    223.255.255.255 2606:4700::1111 [2001:4860:4860::8888] ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::1`);
  expect([...special, ...open].filter(isPrivateAddress)).toEqual(special);
});

test('IPv4 inside IPv6 is judged as itself', () => {
  fc.assert(
    fc.property(fc.ipV4(), (ip) => {
      const groups = new URL(`http://[::${ip}]`).hostname.slice(3, -1).split(':');
      const sixToFour = `2002:${['0', '0', ...groups.filter(Boolean)].slice(-2).join(':')}::1`;
      for (const form of [`::ffff:${ip}`, `64:ff9b::${ip}`, sixToFour])
        expect(isPrivateAddress(form)).toBe(isPrivateAddress(ip));
    }),
  );
});

test('this computer is known by all its names', () => {
  const own = words(`localhost LOCALHOST localhost. app.localhost 127.0.0.1 127.8.9.1 127.1 2130706433 0x7f.1
    0.0.0.0 0 ::1 [::1] [::] [::ffff:7f00:1] 0:0:0:0:0:0:0:1`);
  const others = ['', ...words('localhost.example.com notlocalhost 127.0.0.1.example.com 10.0.0.1 128.0.0.1 [::2]')];
  expect([...own, ...others].filter(isLoopback)).toEqual(own);
});
