import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { limpetHome } from '../config/paths.ts';
import { createGateway } from '../gateway/gateway.ts';
import type { Status } from '../protocol/shapes.ts';
import { useSystemNetwork } from './network.ts';

/** The bundler decides how deep this file lies. */
const appRootAbove = (folder: string): string =>
  existsSync(join(folder, 'resources', 'templates')) || dirname(folder) === folder
    ? folder
    : appRootAbove(dirname(folder));

export async function runGateway(alwaysShowLink: boolean): Promise<void> {
  useSystemNetwork();
  const gateway = createGateway({
    home: limpetHome(process.env),
    appRoot: appRootAbove(import.meta.dirname),
    env: process.env,
  });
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
