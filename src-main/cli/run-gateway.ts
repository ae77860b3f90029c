import type { Status } from '../protocol/shapes.ts';
import { createHeadlessGateway } from './host.ts';

export async function runGateway(alwaysShowLink: boolean): Promise<void> {
  const gateway = createHeadlessGateway();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => gateway.close().finally(() => process.exit(0)));
  process.on('unhandledRejection', (error) => gateway.log.error(`Unhandled: ${(error as Error)?.stack}`));
  await gateway.start();

  let shownPort: number | undefined;
  let shownProblems: string[] = [];
  function show({ problems, model }: Status): void {
    const messages = problems.map(({ message }) => message);
    for (const message of messages) if (!shownProblems.includes(message)) console.error(`limpet: ${message}`);
    shownProblems = messages;
    if (gateway.port() === shownPort) return;
    shownPort = gateway.port();
    if (!shownPort) return;
    console.log(`Limpet is listening on port ${shownPort}.`);
    // The link holds the token, which should not end up in a service's journal.
    const link = alwaysShowLink || process.stdout.isTTY ? gateway.signInLink() : 'run "limpet dashboard" for the link.';
    console.log(`${model ? 'Open it in a browser' : 'Choose a model in a browser'}: ${link}`);
  }
  // Read-only, since nobody can answer an approval here.
  const client = gateway.client(['operator.read']);
  client.on('status', show);
  show(await client.request('status', {}));
}
