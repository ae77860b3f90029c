#!/usr/bin/env node
import { parseArgs } from 'node:util';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../protocol/frames.ts';

const HELP = `Usage: limpet <command>

  gateway run [--link]      Serve in the foreground, with no window.
                            --link prints the sign-in link even when the output is not a terminal.
  agent --message <text>    Send one message, and print the reply.
        [--session <name>]  The chat to use. The default is the main one.
        [--thinking <level>] [--json]
  dashboard                 Print the sign-in link for a browser.
  security audit [--json]   Report risky settings. Exits with 1 if one is serious.

  --help, --version

Settings and chats are in ~/.limpet, or in LIMPET_HOME.`;

class UsageError extends Error {}

function readArguments() {
  const flag = { type: 'boolean' } as const;
  const text = { type: 'string' } as const;
  try {
    const options = {
      help: { ...flag, short: 'h' },
      version: flag,
      link: flag,
      json: flag,
      message: { ...text, short: 'm' },
      session: text,
      thinking: text,
    };
    return parseArgs({ allowPositionals: true, options });
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

// Each command loads only its own code, so that the short ones answer at once.
async function main(): Promise<void> {
  const { values, positionals } = readArguments();
  const command = positionals.join(' ');
  if (values.version) return console.log(manifest.version);
  if (values.help || command === '' || command === 'help') return console.log(HELP);
  if (command === 'gateway run' || command === 'gateway')
    return (await import('./run-gateway.ts')).runGateway(values.link ?? false);
  if (command === 'dashboard') return console.log((await import('./remote.ts')).dashboardLink());
  if (command === 'security audit') return (await import('./security-audit.ts')).printSecurityAudit(values);
  if (command !== 'agent') throw new UsageError(`There is no command "${command}".`);
  if (!values.message) throw new UsageError('agent needs --message <text>.');
  return (await import('./agent.ts')).sendMessage({ ...values, message: values.message });
}

main().catch((error: unknown) => {
  console.error(
    `limpet: ${messageOf(error)}${error instanceof UsageError ? '\nRun limpet --help for the commands.' : ''}`,
  );
  process.exit(error instanceof UsageError ? 2 : 1);
});
