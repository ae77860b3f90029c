import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/headless.ts';
import { listen } from '../support/home.ts';
import { startLimpet } from '../support/limpet.ts';

const limpetCommand = (home, ...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...args], { env: home.env }, (error, out, err) =>
      resolve({ code: error?.code ?? 0, out, err }),
    ),
  );

test('the tests run on the Node that the project pins', () => {
  const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(process.versions.node).toBe(devDependencies.node);
});

test('limpet agent prints one reply, and its exit code is honest', async () => {
  const { home, model, lines, stop } = await startLimpet({ separate: true, scopes: ['operator.read'] });
  model.next({ status: 503, error: 'Busy' }, { calls: [['exec', { command: 'ls', elevated: true }]] }, 'I could not.');
  const reply = await limpetCommand(home, 'agent', '--message', 'list files');
  expect(reply).toEqual({
    code: 0,
    out: 'I could not.\n',
    err: expect.stringMatching(/Trying again[\s\S]*nowhere to ask/),
  });
  expect((await lines())[0]).toBe('user: list files');
  expect(JSON.parse((await limpetCommand(home, 'agent', '-m', 'hi', '--session', 'work', '--json')).out).summary).toBe(
    'OK',
  );

  model.next({ status: 402, error: 'No credit' });
  expect(await limpetCommand(home, 'agent', '-m', 'hi')).toEqual({
    code: 1,
    out: '',
    err: expect.stringContaining('billing'),
  });
  expect(await limpetCommand(home, 'security', 'audit')).toMatchObject({
    code: 0,
    out: expect.stringContaining('token'),
  });
  expect((await limpetCommand(home, 'dashboard')).out).toBe(`${home.url}/#token=${home.token}\n`);
  expect(await limpetCommand(home, 'gateway', 'run')).toMatchObject({
    code: 1,
    err: expect.stringContaining('already running'),
  });
  for (const args of [['agent'], ['dance'], ['--nope']]) expect((await limpetCommand(home, ...args)).code).toBe(2);

  expect(await stop()).toBe(0);
  expect(await limpetCommand(home, 'agent', '-m', 'with no gateway running')).toEqual({
    code: 0,
    out: 'OK\n',
    err: '',
  });
  expect(JSON.stringify(model.requests.at(-1))).toContain('list files');
});

test("a company's proxy and certificate are honoured, and a local model bypasses the proxy", async () => {
  const limpet = await startLimpet({ separate: true });
  const { home, model } = limpet;
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(home.user, name));
  const subject = ['-subj', '/CN=models.test', '-addext', 'subjectAltName=DNS:models.test'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
    stdio: 'ignore',
  });
  const secure = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
    const answer = await fetch(new URL(request.url, model.url), { method: 'POST', body: request, duplex: 'half' });
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(await answer.text());
  });
  await once(secure.listen(0, '127.0.0.1'), 'listening');
  const tunnels = [];
  const proxy = await listen();
  proxy.server.on('connect', (request, socket) => {
    tunnels.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => {})
      .pipe(connect(secure.address().port, '127.0.0.1').on('error', () => {}))
      .pipe(socket);
  });
  onTestFinished(() => void [proxy.server.close(), secure.close()]);

  home.configure({
    models: { providers: { far: { baseUrl: 'https://models.test/v1', models: [{ id: 'm', contextWindow: 32_000 }] } } },
  });
  Object.assign(home.env, { HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url });
  await limpet.restart();
  expect([await limpet.say('local'), tunnels]).toEqual(['OK', []]);
  await limpet.say('/model far/m');
  await expect(limpet.say('hi')).rejects.toThrow('The certificate of models.test is not trusted');

  // SSL_CERT_FILE is how OpenSSL is pointed at the system's store.
  for (const trust of [{ NODE_EXTRA_CA_CERTS: cert }, { NODE_EXTRA_CA_CERTS: '', SSL_CERT_FILE: cert }]) {
    Object.assign(home.env, trust);
    await limpet.restart();
    expect(await limpet.say('hi')).toBe('OK');
  }
  expect(new Set(tunnels)).toEqual(new Set(['models.test:443']));
});
