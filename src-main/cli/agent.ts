import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline/promises';
import type { Client } from '../protocol/client.ts';
import { fullKey } from '../protocol/keys.ts';
import type { Approval, Decision, ThinkingLevel } from '../protocol/shapes.ts';
import { reachGateway } from './remote.ts';

interface Options {
  message: string;
  session?: string | undefined;
  thinking?: string | undefined;
  json?: boolean | undefined;
}

/** Control characters could redraw the terminal, so they are shown and not obeyed. */
export const printable = (text: string, hidden = /[^\P{Cc}\n\t]/gu) =>
  text.replace(hidden, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** One turn from a shell. Only the reply goes to standard output. */
export async function sendMessage({ message, session = 'main', thinking, json }: Options): Promise<void> {
  const interactive = Boolean(process.stdin.isTTY && process.stderr.isTTY);
  const { client, close } = await reachGateway(
    interactive ? ['operator.write', 'operator.approvals'] : ['operator.write'],
  );
  const sessionKey = fullKey(session);
  const runId = randomUUID();
  const stop = () => void client.request('chat.abort', { sessionKey, runId });
  process.once('SIGINT', stop);

  let activity: string | null = null;
  client.on('session.changed', ({ session: changed }) => {
    if (changed.key !== sessionKey || changed.activity === activity) return;
    activity = changed.activity;
    if (activity) console.error(printable(activity));
  });
  client.on('session.message', ({ sessionKey: key, message: stored }) => {
    if (key !== sessionKey || stored.role !== 'toolResult' || stored.approval !== 'nobody-to-ask') return;
    console.error(
      'A step needed your approval, and there was nowhere to ask. Run this in a terminal, or open the app.',
    );
  });
  client.on(
    'exec.approval.requested',
    (approval) => approval.request.sessionKey === sessionKey && askInTerminal(client, approval, stop),
  );

  try {
    const result = await client.request('agent', {
      message,
      sessionKey,
      idempotencyKey: runId,
      thinking: thinking as ThinkingLevel | undefined,
    });
    console.log(json ? JSON.stringify(result) : process.stdout.isTTY ? printable(result.summary) : result.summary);
    if (result.status === 'aborted') process.exitCode = 130;
  } finally {
    await close();
  }
}

async function askInTerminal(client: Client, { id, request }: Approval, stop: () => void): Promise<void> {
  const { kind, title, command, cwd, detail, touches = [], always } = request;
  const lines = [
    title,
    `  ${command}`,
    cwd && `  in ${cwd}`,
    detail,
    ...touches.map((line) => `- ${line}`),
    always && `Always: ${always}`,
  ];
  console.error(printable(lines.filter(Boolean).join('\n'), /[^\P{Cc}\n\t]|\p{Cf}/gu));
  const terminal = createInterface({ input: process.stdin, output: process.stderr }).on('SIGINT', stop);
  const answeredElsewhere = new AbortController();
  const stopListening = client.on(
    'exec.approval.resolved',
    (resolved) => resolved.id === id && answeredElsewhere.abort(),
  );
  try {
    if (kind === 'code') {
      const code = (
        await terminal.question('Code, or nothing to refuse: ', { signal: answeredElsewhere.signal })
      ).trim();
      await client.request('exec.approval.resolve', { id, code, decision: code ? 'allow-once' : 'deny' });
      return;
    }
    const typed = await terminal.question(`Allow? [y]es, ${always ? '[a]lways, ' : ''}[N]o: `, {
      signal: answeredElsewhere.signal,
    });
    const decision: Decision = /^y(es)?$/i.test(typed.trim())
      ? 'allow-once'
      : always && /^a(lways)?$/i.test(typed.trim())
        ? 'allow-always'
        : 'deny';
    await client.request('exec.approval.resolve', { id, decision });
  } catch {
    // It was answered in a window, or it expired.
  } finally {
    stopListening();
    terminal.close();
  }
}
