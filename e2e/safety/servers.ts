import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { page, serve } from './owner.ts';

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'limpet-server-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

const sendJson = (response, value) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));

/** Stands in for the web: a SearXNG, articles, a download, and an API with a key. */
async function startSite() {
  const token = 'todo-key-made-up-for-tests';
  const site = await serve((request, response) => {
    const { pathname } = new URL(request.url, site.url);
    const result = (title) => ({ title, url: `${site.url}/articles/${title}`, content: `On ${title}` });
    if (pathname === '/search') sendJson(response, { results: ['suction', 'glue'].map(result) });
    else if (pathname === '/weather') response.end('Porto: light rain');
    else if (pathname === '/rainfall.csv') response.end('day,mm\n1,10\n2,30\n');
    else if (pathname !== '/todos') page(response, `All about ${pathname.split('/').at(-1)}`);
    else if (request.headers.authorization === `Bearer ${token}`) sendJson(response, ['Water the plants']);
    else response.writeHead(401).end();
  });
  return { ...site, token };
}

/** An npm registry with one package. */
async function startRegistry() {
  const manifest = { name: 'same', version: '1.0.0' };
  const cwd = folderOf({
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = (a, b) => a === b;\n',
  });
  execFileSync('tar', ['czf', 'same.tgz', 'package'], { cwd });
  const registry = await serve((request, response) => {
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${registry.url}/same.tgz` } } };
    if (request.url === '/same.tgz') response.end(readFileSync(join(cwd, 'same.tgz')));
    else if (request.url === '/same') sendJson(response, { name: 'same', 'dist-tags': { latest: '1.0.0' }, versions });
    else response.writeHead(404).end();
  });
  return registry;
}

/** git's own HTTP server, with one project. Anyone may clone it; pushing takes the owner's password. */
async function startGit(registry) {
  const folder = folderOf({
    'shop/package.json': JSON.stringify({ scripts: { test: 'node test.js' }, dependencies: { same: '^1.0.0' } }),
    'shop/.gitignore': 'node_modules\n',
    'shop/total.js': 'module.exports = (a, b) => a - b;\n',
    'shop/test.js': `require('assert')(require('same')(require('./total.js')(2, 3), 5));\nconsole.log('total', 'is right');\n`,
    'shop/.npmrc': `registry=${registry.url}\naudit=false\n`,
  });
  const env = { PATH: process.env.PATH, HOME: folder };
  const publish = `git init -qb main && git add -A && git -c user.name=A -c user.email=a@limpet.invalid commit -qm First && git clone -q --bare . ../shop.git`;
  execFileSync('sh', ['-c', publish], { cwd: join(folder, 'shop'), env });

  const login = 'olive:made-up-password';
  const git = await serve((request, response) => {
    const { pathname, search } = new URL(request.url, git.url);
    if (request.url.includes('git-receive-pack') && request.headers.authorization !== `Basic ${btoa(login)}`)
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    const cgi = {
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'olive',
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
    };
    const backend = execFile('git', ['http-backend'], { env: { ...env, ...cgi }, encoding: 'buffer' }, (_, output) => {
      const end = output.indexOf('\r\n\r\n');
      const lines = output.subarray(0, end).toString().split('\r\n');
      const headers = Object.fromEntries(lines.map((line) => line.split(': ')));
      response.writeHead(Number.parseInt(headers.Status ?? '200', 10), headers).end(output.subarray(end + 4));
    });
    request.pipe(backend.stdin).on('error', () => {});
  });
  return { ...git, folder, credentials: `http://${login}@${git.host}\n` };
}

export async function startServers() {
  const registry = await startRegistry();
  return { registry, site: await startSite(), git: await startGit(registry) };
}
