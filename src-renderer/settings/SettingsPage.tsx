import type { Setting } from '../../src-main/protocol/shapes.ts';
import { useStatus } from '../gateway/status.ts';
import { bridge } from '../lib/host.ts';
import { Secrets } from '../secrets/Secrets.tsx';
import { PageHeader } from '../shell/PageHeader.tsx';
import { Problems } from '../shell/Problems.tsx';
import { CopyButton } from '../ui/CopyButton.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Row } from '../ui/Row.tsx';
import { Section, Sections } from '../ui/Section.tsx';
import { useConfig } from './config.ts';
import { Providers } from './Providers.tsx';
import { Rules } from './Rules.tsx';
import { SandboxState, SecurityCheck } from './SafetyState.tsx';
import { SettingRow } from './SettingRow.tsx';

/** Any other group comes between these, in the order of the schema. */
const FIRST_GROUPS = ['Models', 'Spending', 'Safety'];
const LAST_GROUPS = ['Desktop', 'Advanced'];

export default function SettingsPage() {
  const config = useConfig();
  const version = useStatus(({ status }) => status?.version);

  return (
    <>
      <PageHeader title="Settings" />
      <Sections>
        <Problems />
        <Providers />
        <Loaded from={config}>{({ settings }) => <Groups settings={settings} />}</Loaded>
        <Section title="About">
          <Row title="Version">{version}</Row>
          {config.data && (
            <Row title="Settings file" note={config.data.path}>
              <CopyButton text={config.data.path} label="Copy path" />
            </Row>
          )}
        </Section>
      </Sections>
    </>
  );
}

function Groups({ settings }: { settings: Setting[] }) {
  const groups = Map.groupBy(settings, ({ group }) => group);
  const others = [...groups.keys()].filter((name) => ![...FIRST_GROUPS, ...LAST_GROUPS].includes(name));
  const draw = (name: string) => (
    <Section key={name} title={name}>
      {name === 'Safety' && <SandboxState />}
      {groups.get(name)?.map((setting) => (
        <SettingRow key={setting.key} setting={setting} />
      ))}
    </Section>
  );

  return (
    <>
      {FIRST_GROUPS.map(draw)}
      <Section title="Security check">
        <SecurityCheck />
      </Section>
      <Rules />
      <Secrets />
      {[...others, ...LAST_GROUPS].filter((name) => bridge || name !== 'Desktop').map(draw)}
    </>
  );
}
