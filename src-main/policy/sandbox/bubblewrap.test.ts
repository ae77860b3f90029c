import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sandboxFor, workingSandbox } from '../../../e2e/support/sandbox.ts';
import { explainBubblewrap } from './bubblewrap.ts';

const CANARY = 'canary-4d1f';
/** Prints each path for which the check holds. */
const those = (check, paths) => `for p in ${paths.join(' ')}; do (${check}) >/dev/null 2>&1 && echo $p; done; true`;

test('the home folder shows only what is granted, and only that can be changed', async (context) => {
  const files = { 'diary.txt': CANARY, '.limpet/limpet.json': CANARY, 'Papers/a.txt': 'paper', 'note.txt': 'note' };
  const { run, at, workspace, home } = await workingSandbox(context, { files });
  const folders = [
    { path: workspace, write: true },
    { path: at('Papers'), write: false },
    { path: at('note.txt'), write: true },
  ];
  expect(await run(`echo $HOME; grep -rs ${CANARY} ~; cat ~/Papers/a.txt`, { folders })).toBe(`${home}\npaper`);
  const targets = ['made', '~/note.txt', '~/Papers/a.txt', '~/Papers/new', '/new'];
  expect(await run(those('echo x > $p', targets), { folders })).toBe(`made\n${at('note.txt')}`);
  await run('echo x > ~/diary.txt');
  expect([readFileSync(at('diary.txt'), 'utf8'), readdirSync(workspace)]).toEqual([CANARY, ['made']]);
  expect(await run('ls /run /var')).toBe('/run:\nlimpet\n\n/var:\ntmp');
  expect(await run('true', { cwd: at('Papers') })).toBe(`The sandbox does not show ${at('Papers')}.`);
});

test('a command has no capabilities, no descriptor of a folder, and no file that only root may read', async (context) => {
  const { run } = await workingSandbox(context);
  expect(await run('grep -E "CapEff|NoNewPrivs" /proc/self/status')).toBe('CapEff:\t0000000000000000\nNoNewPrivs:\t1');
  expect(await run(those('test -d $p', ['/proc/[0-9]*/fd/*']))).toBe('');
  expect(await run('find /etc -type f ! -perm -o=r -readable')).toBe('');
  expect(await run(those('test -w $p', ['/proc/sys/kernel/core_pattern', '/proc/sysrq-trigger']))).toBe('');
});

test('hidden and read-only paths hold inside a granted home, and their parents cannot be renamed', async (context) => {
  const files = {
    '.ssh/key': CANARY,
    '.config/tool/token': CANARY,
    '.limpet/x': CANARY,
    'a/b/hooks/h': 'h',
    'a/rc': 'rc',
  };
  const { run, at, home, workspace } = await workingSandbox(context, { files });
  symlinkSync(at('.ssh'), at('link'));
  const before = readdirSync(home);
  const reach = {
    folders: [home, workspace].map((path) => ({ path, write: true })),
    hidden: ['.ssh', '.limpet', '.config/tool/token', '.absent'].map(at),
    readOnly: ['a/b/hooks', 'a/rc', 'link', 'missing/file'].map(at),
    cwd: home,
  };
  expect(await run(`grep -Rs ${CANARY} .; cat a/rc`, reach)).toBe('rc');
  const fixed = ['.ssh', '.limpet', '.config', '.config/tool', 'a', 'a/b', 'a/b/hooks', 'a/rc'];
  expect(await run(those('mv $p $p.moved', fixed), reach)).toBe('');
  const targets = ['a/rc', 'a/b/hooks/new', '.ssh/new', '.limpet/x', 'a/b/free', '.limpet/workspace/free'];
  expect(await run(those('echo x > $p', targets), reach)).toBe('a/b/free\n.limpet/workspace/free');
  expect(readdirSync(home)).toEqual(before);
});

test('a folder that is swapped for a link does not show where the link leads', async (context) => {
  const { run, prepare, start, at } = await workingSandbox(context, { files: { 'in/f': 'mine', 'out/f': CANARY } });
  const reach = { folders: [{ path: at('in'), write: false }], cwd: '/' };
  const launch = await prepare('cat ~/in/f', reach);
  renameSync(at('in'), at('was'));
  symlinkSync(at('out'), at('in'));
  expect(await start(launch).output).toBe('mine');
  expect(await run('cat ~/in/f', reach)).toContain('No such file');
});

test('a link left in the temp folder does not move a later mount', async (context) => {
  const { run, at, sessionId } = await workingSandbox(context, { files: { 'out/f': '' } });
  const temp = at(`.limpet/sandbox/temp/${sessionId}`);
  mkdirSync(temp, { recursive: true });
  symlinkSync(at('out'), join(temp, at('').split('/')[2]));
  expect([await run('echo ran'), readdirSync(at('out'))]).toEqual(['ran', ['f']]);
});

test("a socket in a granted folder is covered, and a command's own works", async (context) => {
  const { run, workspace } = await workingSandbox(context);
  const server = createServer((socket) => socket.end(CANARY)).listen(join(workspace, 'a b.sock'));
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const connect = (path) => `net.connect("${path}").on("error", () => console.log("refused")).pipe(process.stdout)`;
  expect(await run(`node -e '${connect('a b.sock')}'`)).toBe('refused');
  const serve = 'const s = net.createServer((c) => { c.end("own"); s.close() }).listen("/tmp/s")';
  expect(await run(`node -e '${serve}; ${connect('/tmp/s')}'`)).toBe('own');
});

test("variables arrive unaltered, but not those for the host's sockets, and none reaches bubblewrap", async (context) => {
  const { prepare, start, env } = await workingSandbox(context);
  const odd = `it's "$(x)" \\ \n 中`;
  const more = { ODD: odd, 'not a name': '', SSH_AUTH_SOCK: '/s', DBUS_SESSION_BUS_ADDRESS: 'd', ALL_PROXY: 'p' };
  const launch = await prepare('echo "$ODD$SSH_AUTH_SOCK$DBUS_SESSION_BUS_ADDRESS$ALL_PROXY"', {
    env: { ...env, ...more },
  });
  expect([launch.env, launch.args.join().includes('ODD')]).toEqual([{}, false]);
  expect(await start(launch).output).toBe(odd);
});

test('installed programs run, without their logins or the projects around them', async (context) => {
  const says = (file) => `#!/bin/sh\ncat ~/${file}`;
  const files = {
    '.nvm/versions/node/v1/bin/one': says('.nvm/versions/node/v1/lib/node_modules/n'),
    '.nvm/versions/node/v1/lib/node_modules/n': 'nvm ',
    '.cargo/bin/two': says('.rustup/r'),
    '.rustup/r': 'cargo ',
    '.local/bin/three': says('.local/share/pipx/venvs/p'),
    '.local/share/pipx/venvs/p': 'pipx ',
    '.pyenv/shims/four': says('.pyenv/versions/v'),
    '.pyenv/versions/v': 'pyenv ',
    'shop/bin/five': '#!/bin/sh\necho shop',
  };
  const closed = ['.nvm/versions/node/v1/etc/npmrc', '.cargo/credentials.toml', '.local/share/app/data', 'diary'];
  for (const path of [...closed, 'shop/package.json', '.ssh/bin/key', 'Papers/a']) files[path] = CANARY;
  const { run, at, env } = await workingSandbox(context, { files });
  symlinkSync(at('Papers'), at('bin'));
  const folders = ['.nvm/versions/node/v1/bin', '.cargo/bin', '.local/bin', '.pyenv/shims', 'shop/bin'];
  env.PATH = [...[...folders, '', 'shop', '.ssh/bin', '.local/share', 'bin'].map(at), env.PATH].join(':');
  expect(await run(`one; two; three; four; five; grep -Rs ${CANARY} ~`)).toBe('nvm cargo pipx pyenv shop');
  expect(await run(those('touch $p', ['~/.cargo/bin/new', '~/.pyenv/new']))).toBe('');
  expect(await run('ls ~/Papers', { env: { PATH: `${at('Papers')}:/usr/bin:/bin` } })).toContain('No such file');
});

test("git commits under the owner's name, and sees nothing else of their config", async (context) => {
  const config = `[user]\nname = "O \\"Live\\" Oak"\nemail = o@limpet.invalid\n[init]\ndefaultBranch = trunk\n[github]\ntoken = ${CANARY}`;
  const { run } = await workingSandbox(context, { files: { '.gitconfig': config } });
  const commit = 'git init -q && touch a && git add -A && git commit -qm First && git log --format="%an %ae %D"';
  expect(await run(commit)).toBe('O "Live" Oak o@limpet.invalid HEAD -> trunk');
  expect(await run('git ls-files; git config github.token')).toBe('a');
});

test("caches are Limpet's own and shared, and a temp folder is one chat's until it is forgotten or old", async (context) => {
  const { run, at, sandbox, sessionId } = await workingSandbox(context, { files: { '.cache/theirs': '' } });
  await run('touch ~/.cache/ours /tmp/kept');
  expect(await run('ls ~/.cache /tmp/kept', { sessionId: 'other' })).toMatch(/kept': No such file.*:\nours$/s);
  expect([await run('ls /tmp/kept'), readdirSync(at('.cache'))]).toEqual(['/tmp/kept', ['theirs']]);
  await sandbox.forget(sessionId);
  expect([readdirSync(at('.limpet/sandbox/temp')), readdirSync(at('.limpet/sandbox/run'))]).toEqual([['other'], []]);
  await expect(sandbox.forget('..')).rejects.toThrow('not a chat');

  const later = sandboxFor({ files: { '.limpet/sandbox/temp/old/f': '', '.limpet/sandbox/temp/new/f': '' } });
  utimesSync(later.at('.limpet/sandbox/temp/old'), 0, 0);
  await later.sandbox.status();
  await later.sandbox.close();
  expect(readdirSync(later.at('.limpet/sandbox/temp'))).toEqual(['new']);
});

test('killing it ends all that it started, and nothing stays open', async (context) => {
  const { prepare, start, workspace } = await workingSandbox(context);
  const open = () => readdirSync('/proc/self/fd').length;
  const before = open();
  const { child, output } = start(await prepare('setsid sleep 600 & touch started; sleep 600'));
  await expect.poll(() => existsSync(join(workspace, 'started'))).toBe(true);
  process.kill(-child.pid, 'SIGTERM');
  // The output ends only when no process holds it any more.
  expect(await output).toBe('');
  await expect.poll(open).toBeLessThanOrEqual(before);
});

test('where there is no sandbox, the status says why and nothing is prepared', async () => {
  const missing = sandboxFor({ platform: 'linux' });
  missing.env.PATH = missing.home;
  const cases = [
    [missing, 'apt install bubblewrap'],
    [sandboxFor({ settings: { mode: 'off' } }), 'switched off'],
    [sandboxFor({ platform: 'win32' }), 'WSL 2'],
  ];
  for (const [{ sandbox, prepare }, reason] of cases) {
    expect(await sandbox.status()).toEqual({ backend: 'none', reason: expect.stringContaining(reason) });
    await expect(prepare('true')).rejects.toThrow(reason);
  }
  expect(explainBubblewrap('bwrap: setting up uid map: Permission denied', true)).toContain('AppArmor');
  expect(explainBubblewrap('bwrap: No permissions to create new namespace', false)).toContain('In Docker');
  expect(explainBubblewrap('bwrap: Unknown option --bind-fd', false)).toContain('too old');
});
