import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { generateCa } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-ca.js';
import { mintLeafCert } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mitm-leaf.js';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { loopbackServer, workingSandbox } from '../../../e2e/support/sandbox.ts';
import { targetOf } from './dial.ts';

const VALUE = 'made-up-$&-value';
/** Sends even loopback addresses to the proxy. */
const CURL = "curl -sS --noproxy ''";
const BEARER = '-H "Authorization: Bearer $KEY"';
const allow = { mayConnect: () => true };

function recorder() {
  const seen = [];
  function handler(request, response) {
    seen.push(request.headers);
    response.write('ok');
    request.pipe(response);
  }
  return { seen, handler };
}

async function secureServer(handler) {
  const ca = { ...generateCa({ cn: 'Test CA' }), leafCerts: new Map() };
  const { certPem, keyPem } = mintLeafCert(ca, 'localhost');
  const server = createServer({ cert: certPem, key: keyPem }, handler).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const { port } = server.address();
  return { port, url: `https://localhost:${port}`, ca: ca.certPem };
}

test("a command's own server works, and the computer's answers only on a granted port", async (context) => {
  const { run } = await workingSandbox(context);
  const { seen, handler } = recorder();
  const { url, port } = await loopbackServer(handler);
  const own = `http.createServer((_, r) => r.end("own")).listen(${port}, async () => { console.log(await (await fetch("${url}")).text()); process.exit() })`;
  expect(await run(`node --no-warnings -e '${own}'`)).toBe('own');
  expect(await run(`curl -s ${url}; echo $?`, allow)).toBe('7');
  expect(await run(`curl -s ${url} || echo refused`, { loopbackPorts: [port] })).toBe('refused');
  expect(seen).toEqual([]);
  expect(await run(`curl -sS ${url} http://localhost:${port}`, { ...allow, loopbackPorts: [port] })).toBe('okok');
});

test('the proxy asks about the name and then the address, and refuses in plain words', async (context) => {
  const { run } = await workingSandbox(context);
  const { seen, handler } = recorder();
  const { port } = await loopbackServer(handler);
  const url = `http://LocalHost:${port}`;
  const asked = [];
  const answering = (answer) => ({ mayConnect: (...question) => asked.push(question) && answer(question[2]) });
  const refusal = `The sandbox does not allow localhost:${port}.\n403`;

  expect(
    await run(
      `${CURL} -w '%{http_code}' ${url}`,
      answering(() => false),
    ),
  ).toBe(refusal);
  expect(asked.splice(0)).toEqual([['localhost', port]]);
  expect(
    await run(
      `${CURL} -w '%{http_code}' ${url}`,
      answering((address) => !address),
    ),
  ).toBe(refusal);
  expect(asked).toContainEqual(['localhost', port, '127.0.0.1']);
  expect(await run(`${CURL} --proxytunnel ${url}`)).toContain('403');
  expect(seen).toEqual([]);
  const checked = answering((address) => !address || address === '127.0.0.1');
  expect(await run(`${CURL} -d 1 ${url}; ${CURL} --proxytunnel -d 2 ${url}`, checked)).toBe('ok1ok2');
  const large = `head -c 5000000 /dev/zero | ${CURL} -T - ${url} | wc -c`;
  expect(await run(large, checked)).toBe('5000002');
});

test('npm installs from a registry through the proxy, and again from its cache', async (context) => {
  const manifest = { name: 'same', version: '1.0.0' };
  const files = { 'package/package.json': JSON.stringify(manifest), 'package/index.js': 'console.log("installed")' };
  const { run, at, home } = await workingSandbox(context, { files });
  execFileSync('tar', ['czf', 'same.tgz', 'package'], { cwd: home });
  const { url } = await loopbackServer((request, response) => {
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${url}/same.tgz` } } };
    const listing = JSON.stringify({ name: 'same', 'dist-tags': { latest: '1.0.0' }, versions });
    response.setHeader('cache-control', 'max-age=300');
    response.end(request.url === '/same.tgz' ? readFileSync(at('same.tgz')) : listing);
  });
  const install = `no_proxy= NO_PROXY= npm i same --loglevel=error --no-audit --no-update-notifier --registry ${url}`;
  expect(await run(`${install} >/dev/null && node -r same -e 0`, allow)).toBe('installed');
  expect(await run(`rm -r ./*; ${install} --offline >/dev/null && node -r same -e 0`)).toBe('installed');
});

test('a secret is put in only on the way to its host, and is nowhere inside', async (context) => {
  const { run, prepare, env } = await workingSandbox(context);
  const { seen, handler } = recorder();
  const [right, wrong] = [await loopbackServer(handler), await loopbackServer(handler)];
  const secrets = [{ variable: 'KEY', value: VALUE, hosts: [`127.0.0.1:${right.port}`] }];
  const reach = { ...allow, secrets, loopbackPorts: [right.port, wrong.port], env: { ...env, KEY: VALUE } };
  const requests = [
    `curl -sS ${BEARER} -H 'Host: elsewhere' -d "$KEY" ${right.url}`,
    `${CURL} ${BEARER} ${right.url}`,
    `curl -sS -u "me:$KEY" ${right.url}`,
    `curl -sS ${BEARER} ${wrong.url}`,
    `${CURL} ${BEARER} ${wrong.url}`,
    `curl -sS -X TRACE ${BEARER} ${right.url}`,
  ];
  expect(await run(requests.join(';'), reach)).toMatch(/^oklimpet_\w{32}(ok){5}$/);
  expect(seen.map(({ authorization }) => authorization)).toEqual([
    ...Array(2).fill(`Bearer ${VALUE}`),
    `Basic ${btoa(`me:${VALUE}`)}`,
    ...Array(3).fill(expect.stringMatching(/^Bearer limpet_/)),
  ]);
  expect(seen[0].host).toBe(`localhost:${right.port}`);

  const everything = await run('env; cat /proc/[0-9]*/{environ,cmdline}; grep -rsh "" /run ~', reach);
  expect(everything).toContain('KEY=limpet_');
  expect(everything + JSON.stringify(await prepare('true', reach))).not.toMatch(/made-up|PRIVATE KEY/);
});

test("HTTPS is opened only for a secret's host, and only if the owner trusts that host's certificate", async (context) => {
  const { run, env, at } = await workingSandbox(context);
  const { seen, handler } = recorder();
  const { url, port, ca } = await secureServer(handler);
  const secretFor = (host) => ({ ...allow, secrets: [{ variable: 'KEY', value: VALUE, hosts: [host] }] });
  expect(await run(`${CURL} ${BEARER} ${url}`, secretFor('localhost'))).toMatch(/could not reach.*CERT/);
  expect(seen).toEqual([]);

  env.NODE_EXTRA_CA_CERTS = at('ca.pem');
  writeFileSync(at('ca.pem'), ca);
  const issuer = `${CURL} -v ${BEARER} ${url} 2>&1 | grep -o 'issuer: CN=[A-Za-z ]*'`;
  expect(await run(issuer, secretFor('localhost'))).toBe('issuer: CN=Limpet sandbox');
  expect(await run(issuer, secretFor('localhost:1'))).toBe('issuer: CN=Test CA');
  const fetching = `fetch("${url}", { headers: { authorization: process.env.KEY } }).then((r) => r.text()).then(console.log)`;
  expect(await run(`no_proxy= NO_PROXY= node --no-warnings -e '${fetching}'`, secretFor('localhost'))).toBe('ok');
  expect(await run(`curl -sS ${BEARER} ${url} ${url}`, { ...secretFor('localhost'), loopbackPorts: [port] })).toBe(
    'okok',
  );
  expect(await run(`${CURL} ${BEARER} https://127.0.0.1:${port}`, secretFor('127.0.0.1'))).toContain('ALTNAME');
  expect(seen.map(({ authorization }) => authorization)).toEqual([
    `Bearer ${VALUE}`,
    expect.stringMatching(/^Bearer limpet_/),
    VALUE,
    ...Array(2).fill(`Bearer ${VALUE}`),
  ]);
});

test("the owner's proxy carries what is allowed, without its login or a secret in the clear", async (context) => {
  const { run, env } = await workingSandbox(context);
  const seen = [];
  const note = ({ url, headers }) => seen.push([url, headers['proxy-authorization'], headers.authorization]);
  const upstream = await loopbackServer((request, response) => note(request) && response.end('plain '));
  upstream.server.on('connect', (request, socket) => {
    note(request);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.once('data', () => socket.end('HTTP/1.0 200 OK\r\n\r\ntunnel '));
  });
  env.HTTP_PROXY = `http://me:word@127.0.0.1:${upstream.port}`;
  // An address kept for examples. It is only ever named to the server above.
  const secrets = [{ variable: 'KEY', value: VALUE, hosts: ['192.0.2.1:80'] }];
  const command = `curl -sS ${BEARER} http://192.0.2.1/a; curl -sS --proxytunnel http://192.0.2.1:81; env | grep -c me:word`;
  expect(await run(command, { ...allow, secrets })).toBe('plain tunnel 0');
  const login = `Basic ${btoa('me:word')}`;
  expect(seen).toEqual([
    ['http://192.0.2.1/a', login, expect.stringMatching(/^Bearer limpet_/)],
    ['192.0.2.1:81', login, undefined],
  ]);
});

test('without socat, Node makes the connection; without either, a failed command says so', async (context) => {
  const { run, env } = await workingSandbox(context);
  const { url } = await loopbackServer(recorder().handler);
  const without = (...names) => ({
    ...allow,
    hidden: `${env.PATH}:/usr/local/bin`.split(':').flatMap((folder) => names.map((name) => `${folder}/${name}`)),
  });
  expect(await run(`test -x /usr/bin/socat || ${CURL} ${url}`, without('socat'))).toBe('ok');
  expect(await run('echo fine', without('socat', 'node'))).toBe('fine');
  expect(await run(`${CURL} ${url}`, without('socat', 'node'))).toContain('until socat is installed');
});

test('a host is judged in one spelling', () => {
  const spellings = ['127.1', '0x7f.0.0.1', 'EXAMPLE.com.', '[0:0::1]'];
  expect(spellings.map((name) => targetOf(name, 1).host)).toEqual(['127.0.0.1', '127.0.0.1', 'example.com', '::1']);
  fc.assert(
    fc.property(fc.domain(), fc.constantFrom(...'\0\r\n @/\\%#?'), fc.domain(), (left, mark, right) => {
      expect(targetOf(left.toUpperCase(), 443).host).toBe(left);
      expect(() => targetOf(left + mark + right, 443)).toThrow('not a host');
    }),
  );
});
