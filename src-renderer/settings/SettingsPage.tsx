import './settings.css';
import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';
import { useStatus } from '../gateway/status.ts';
import { formatCost } from '../lib/format.ts';
import { bridge } from '../lib/host.ts';
import { PageHeader } from '../shell/PageHeader.tsx';
import { Problems } from '../shell/Problems.tsx';
import { CopyButton } from '../ui/CopyButton.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Row } from '../ui/Row.tsx';
import { Providers } from './Providers.tsx';
import { Rules } from './Rules.tsx';
import { Section } from './Section.tsx';
import { SettingRow } from './SettingRow.tsx';

const useConfig = mirror(() => gateway.request('config.get', {}), ['config.changed']);

export default function SettingsPage() {
  const config = useConfig();
  const status = useStatus((state) => state.status);

  return (
    <>
      <PageHeader title="Settings" />
      <div className="settings-scroller">
        <div className="settings column">
          <Problems />
          <Providers />
          <Loaded from={config}>
            {({ settings }) =>
              [...Map.groupBy(settings, ({ group }) => group)]
                .filter(([group]) => bridge || group !== 'Desktop')
                .map(([group, members]) => (
                  <Section key={group} title={group}>
                    {members.map((setting) => (
                      <SettingRow key={setting.key} setting={setting} onSaved={config.reload} />
                    ))}
                  </Section>
                ))
            }
          </Loaded>
          <Rules />
          <Section title="About">
            <Row title="Version">{status?.version}</Row>
            <Row title="Spent today">{formatCost(status?.todayCost ?? 0)}</Row>
            {config.data && (
              <Row title="Settings file" note={config.data.path}>
                <CopyButton text={config.data.path} label="Copy path" />
              </Row>
            )}
          </Section>
        </div>
      </div>
    </>
  );
}
