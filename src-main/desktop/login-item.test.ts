import { expect, test } from 'vitest';
import { readLaunchFlags } from './launch-flags.ts';
import { type Installation, loginItem } from './login-item.ts';

const linux: Installation = {
  platform: 'linux',
  executable: '/opt/Limpet/limpet',
  source: undefined,
  otherHome: undefined,
  configFolder: '/home/ada/.config',
  isRoot: false,
};

test('Linux gets an autostart file that starts hidden, with the sandbox on', () => {
  expect(loginItem(linux)).toEqual({
    kind: 'file',
    path: '/home/ada/.config/autostart/limpet.desktop',
    content: expect.stringContaining('\nExec="/opt/Limpet/limpet" "--hidden"\n'),
  });
});

test('odd characters in a path are escaped for the desktop entry', () => {
  expect(loginItem({ ...linux, source: '/my $5 "100%"\\\nx' })).toMatchObject({
    content: expect.stringContaining(String.raw` "/my \\$5 \\"100%%\\"\\\\\nx" `),
  });
});

test('another home has its own item, which names it', () => {
  expect(loginItem({ ...linux, otherHome: '/srv/work' })).toMatchObject({
    path: expect.stringMatching(/limpet-[0-9a-f]{8}\.desktop$/),
    content: expect.stringContaining('"--home=/srv/work"'),
  });
  expect(readLaunchFlags(['limpet', '--hidden', '--home=/srv/a=b'])).toEqual({ hidden: true, home: '/srv/a=b' });
});

test('Windows gets quoted arguments', () => {
  expect(loginItem({ ...linux, platform: 'win32', executable: 'C:\\electron.exe', source: 'C:\\My Code' })).toEqual({
    kind: 'system',
    settings: { name: 'limpet', path: 'C:\\electron.exe', args: ['"C:\\My Code"', '"--hidden"'] },
  });
});

test('macOS takes no arguments, so only the plain packaged app can start at login', () => {
  const mac = { ...linux, platform: 'darwin' } as const;
  expect(loginItem(mac).kind).toBe('system');
  expect(loginItem({ ...mac, source: '/code' }).kind).toBe('impossible');
  expect(loginItem({ ...mac, otherHome: '/work' }).kind).toBe('impossible');
});
