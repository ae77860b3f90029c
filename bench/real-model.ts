import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../e2e/support/headless.ts';
import { createHome } from '../e2e/support/home.ts';
import { createGateway } from '../src-main/gateway/gateway.ts';

// Holds a short conversation with a real OpenAI-compatible server, from first run on, and prints it.
const [baseUrl] = process.argv.slice(2);
if (!baseUrl) throw new Error('Usage: npx node bench/real-model.ts http://127.0.0.1:8080/v1');

const home = await createHome();
const gateway = createGateway({ home: home.home, appRoot: ROOT, env: home.env });
await gateway.start();
const client = gateway.client();
// A real model's commands are not ours to run.
client.on('exec.approval.requested', ({ id }) => client.request('exec.approval.resolve', { id, decision: 'deny' }));
client.on('session.message', ({ message: { role, content } }) => {
  const text = content
    .map((block) => block.text ?? (block.name ? `${block.name}(${JSON.stringify(block.arguments)})` : ''))
    .join(' ');
  console.log(`${role}: ${text.trim()}`);
});

async function say(message) {
  const sessionKey = 'main';
  const start = performance.now();
  await client.request('agent', { message, sessionKey, idempotencyKey: randomUUID() }).catch(() => {});
  const { session } = await client.request('chat.history', { sessionKey });
  console.log(
    `  (${((performance.now() - start) / 1000).toFixed(1)} s; ${session.contextTokens} of ${session.contextWindow} tokens)`,
  );
}

try {
  console.log(await client.request('models.connect', { provider: 'custom', baseUrl }));

  writeFileSync(join(home.workspace, 'shopping.txt'), 'saffron, oat milk, lemons');
  await say('Read the file shopping.txt and tell me what is in it.');
  writeFileSync(join(home.workspace, 'USER.md'), "The owner's name is Ingrid.");
  await say("Without a tool: what is the owner's name?");
} finally {
  await gateway.close();
  await home.remove();
}
