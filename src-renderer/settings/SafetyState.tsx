import { ShieldCheck, ShieldOff } from 'lucide-react';
import type { Finding } from '../../src-main/protocol/safety.ts';
import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';
import { useStatus } from '../gateway/status.ts';
import { capitalise } from '../lib/format.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { Row } from '../ui/Row.tsx';

const SEVERITIES: Record<Finding['severity'], string> = { high: 'failure', medium: 'caution', low: 'muted' };

const useAudit = mirror(() => gateway.request('security.audit', {}), ['config.changed', 'activity.changed']);

export function SandboxState() {
  const sandbox = useStatus(({ status }) => status?.sandbox);
  if (!sandbox) return <Row title="The sandbox has not been tried yet" />;
  if (sandbox.backend === 'none') {
    return (
      <Row title="There is no sandbox, so commands ask first" note={sandbox.reason}>
        <ShieldOff className="caution" />
      </Row>
    );
  }
  return (
    <Row
      title="Commands run in a sandbox"
      note={`${capitalise(sandbox.backend)} keeps them to the workspace, and to the folders and hosts that you allow.`}
    >
      <ShieldCheck className="good" />
    </Row>
  );
}

export function SecurityCheck() {
  return (
    <Loaded from={useAudit()}>
      {({ findings }) =>
        findings.length === 0 ? (
          <Row title="No risky settings were found" />
        ) : (
          findings.map(({ severity, message, fix }) => (
            <Row key={message} title={message} note={fix}>
              <small className={SEVERITIES[severity]}>{capitalise(severity)} risk</small>
            </Row>
          ))
        )
      }
    </Loaded>
  );
}
