import { printable } from './agent.ts';
import { reachGateway } from './remote.ts';

/** Exits with 1 if any finding is high, so that a script can act on it. */
export async function printSecurityAudit({ json }: { json?: boolean | undefined }): Promise<void> {
  const { client, close } = await reachGateway(['operator.admin']);
  try {
    const { findings } = await client.request('security.audit', {});
    const report = findings.map(
      ({ severity, message, fix }) => `${severity.toUpperCase().padEnd(8)}${message}\n${' '.repeat(8)}${fix}`,
    );
    console.log(json ? JSON.stringify({ findings }) : printable(report.join('\n\n')) || 'No risky settings found.');
    if (findings.some(({ severity }) => severity === 'high')) process.exitCode = 1;
  } finally {
    await close();
  }
}
