import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { CLI, startHeadless } from '../e2e/support/headless.ts';
import { createHome } from '../e2e/support/home.ts';
import { startModelServer } from '../e2e/support/model-server.ts';
import { createClient } from '../src-main/protocol/client.ts';
import { cpuSecondsOf, median, megabytesOf, post, report, time } from './measure.ts';

const IDLE_SECONDS = 30;
const LONG_CHAT_TURNS = 2500;

const model = await startModelServer({ record: false });
let lastRequest = {};
model.otherwise = (body) => {
  lastRequest = body;
  return 'OK';
};
const turn = (home, user, more = {}) =>
  post(home, '/v1/chat/completions', { model: 'limpet', user, messages: [{ role: 'user', content: 'hi' }], ...more });

/** Runs a task against the built gateway in a fresh home. */
async function withGateway(task) {
  const home = await createHome({ model, config: { spend: { dailyLimit: 1_000_000 } } });
  const startedAt = performance.now();
  const gateway = await startHeadless(home);
  try {
    return await task(home, gateway, startedAt);
  } finally {
    await gateway.stop();
    await home.remove();
  }
}

async function connect(home) {
  const socket = new WebSocket(home.url.replace('http', 'ws'));
  const client = createClient((frame) => socket.send(JSON.stringify(frame)));
  socket.addEventListener('message', ({ data }) => client.receive(JSON.parse(data)));
  await once(socket, 'message');
  await client.signIn({
    token: home.token,
    scopes: ['operator.admin'],
    client: { id: 'bench', version: '1', platform: '', mode: '' },
  });
  return {
    ...client,
    say: (sessionKey, message) => client.request('agent', { sessionKey, message, idempotencyKey: randomUUID() }),
  };
}

console.log(
  `${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}. Medians, with an instant model on loopback.\n`,
);

const starts = [];
for (let run = 0; run < 7; run++)
  starts.push(await withGateway((home, _, startedAt) => turn(home, 'first').then(() => performance.now() - startedAt)));
report('Start to first reply, in a fresh home', median(starts), 'ms', 1000);
report(
  'First request (o200k tokens of the whole JSON body)',
  encode(JSON.stringify(lastRequest)).length,
  'tokens',
  3000,
);

await withGateway(async (home, { pid }) => {
  await turn(home, 'warm');
  report('Warm turn, HTTP, turns 2 to 21', await time(20, () => turn(home, 'warm')), 'ms', 15);
  await time(70, () => turn(home, 'warm'));
  report('Warm turn, HTTP, around turn 100', await time(20, () => turn(home, 'warm')), 'ms', 15);
  report('Warm turn, HTTP, streamed', await time(50, () => turn(home, 'streamed', { stream: true })), 'ms', 15);
  const client = await connect(home);
  report('Warm turn, WebSocket', await time(50, () => client.say('socket', 'hi')), 'ms', 15);
  report(
    '/tools/invoke of read',
    await time(50, () => post(home, '/tools/invoke', { tool: 'read', args: { path: 'SOUL.md' } })),
    'ms',
  );
  const crowd = () => Promise.all(Array.from({ length: 20 }, (_, user) => time(10, () => turn(home, `user ${user}`))));
  report('20 sessions at once', 200 / ((await time(1, crowd)) / 1000), 'turns/s');
  const command = () => promisify(execFile)(process.execPath, [CLI, 'agent', '--message', 'hi'], { env: home.env });
  report('limpet agent --message', await time(9, command), 'ms', 300);
  if (process.platform !== 'linux') return;
  await sleep(IDLE_SECONDS * 1000);
  report(`Idle memory (PSS), ${IDLE_SECONDS} s after those 420 turns`, megabytesOf(pid), 'MB', 150);
  const before = cpuSecondsOf(pid);
  await sleep(IDLE_SECONDS * 1000);
  report('Idle CPU', ((cpuSecondsOf(pid) - before) * 60) / IDLE_SECONDS, 's/min', 0.05);
});

await withGateway(async (home, gateway) => {
  let client = await connect(home);
  await client.say('huge', 'hi');
  report('A 5 MB message', await time(3, () => client.say('huge', 'word '.repeat(1_000_000))), 'ms');
  const message = (index) => `Message ${index}, about tides, rocks and what lives on them`;
  await time(LONG_CHAT_TURNS - 20, (index) => client.say('long', message(index)));
  report('Warm turn in a chat of 5,000 messages', await time(20, (index) => client.say('long', message(index))), 'ms');
  report('Searching those messages', await time(9, () => client.request('sessions.list', { search: 'tides' })), 'ms');
  await gateway.stop();
  const again = await startHeadless(home);
  client = await connect(home);
  report(
    'Opening that chat after a restart',
    await time(1, () => client.request('chat.history', { sessionKey: 'long' })),
    'ms',
  );
  await again.stop();
});

await withGateway(async (home) => {
  const exec = (args) => post(home, '/tools/invoke', { tool: 'exec', args: { command: 'true', ...args } });
  await exec();
  const [inside, outside] = [await time(30, () => exec()), await time(30, () => exec({ elevated: true }))];
  report('A command in the sandbox, whole', inside, 'ms');
  report('  of which the sandbox adds', inside - outside, 'ms', 100);

  for (let file = 0; file < 10_000; file++) {
    const folder = join(home.workspace, 'files', String(file % 500));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.txt`), `File ${file}\n`.repeat(100));
  }
  await turn(home, 'quiet');
  report('Warm turn with no command, beside 10,000 files', await time(50, () => turn(home, 'quiet')), 'ms', 15);
  report('The first snapshot of them', await time(1, () => exec()), 'ms');
  await exec();
  report('What undo adds to a command, with those unchanged', (await time(15, () => exec())) - inside, 'ms', 150);
});

await model.close();
