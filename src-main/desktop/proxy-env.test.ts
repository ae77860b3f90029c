import { expect, test } from 'vitest';
import { proxyFromEnv } from './proxy-env.ts';

test("with no variable, the system's settings apply", () => {
  expect(proxyFromEnv({ NO_PROXY: 'a', HTTPS_PROXY: ' ' })).toBeUndefined();
});

test.each([
  [{ HTTPS_PROXY: 'http://a:1' }, 'https=http://a:1'],
  [{ HTTP_PROXY: 'a:1' }, 'http=http://a:1;https=http://a:1'],
  [{ http_proxy: 'a:1', HTTP_PROXY: 'b:1', HTTPS_PROXY: 'socks5h://c:2' }, 'http=http://a:1;https=socks5://c:2'],
])('%o', (env, proxyRules) => {
  expect(proxyFromEnv(env)?.config.proxyRules).toBe(proxyRules);
});

test('a name in NO_PROXY covers its subdomains, and an address stays as it is', () => {
  const proxy = proxyFromEnv({ HTTPS_PROXY: 'a:1', NO_PROXY: 'x.test, .y.test:8443 10.0.0.0/8,10.1.1.1,::1' });
  expect(proxy?.config.proxyBypassRules).toBe('x.test,*.x.test,y.test:8443,*.y.test:8443,10.0.0.0/8,10.1.1.1,::1');
});

test('a password is decoded, and kept out of the rules and of errors', () => {
  expect(proxyFromEnv({ HTTPS_PROXY: 'http://ada:p%40ss%@a:1' })).toEqual({
    config: { proxyRules: 'https=http://a:1', proxyBypassRules: '' },
    logins: [{ host: 'a', username: 'ada', password: 'p@ss%' }],
  });
  expect(() => proxyFromEnv({ HTTPS_PROXY: 'http://ada:secret@:x' })).toThrow(
    /^HTTPS_PROXY is not an address(?!.*secret)/,
  );
});
