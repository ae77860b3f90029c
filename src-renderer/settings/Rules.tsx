import { reveal } from '../approvals/ExactText.tsx';
import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';
import { formatMoment } from '../lib/format.ts';
import { Button } from '../ui/Button.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Row } from '../ui/Row.tsx';
import { Section } from '../ui/Section.tsx';
import { attempt } from '../ui/toasts.ts';

const useRules = mirror(() => gateway.request('rules.list', {}), ['activity.changed']);

export function Rules() {
  const saved = useRules();
  const revoke = (id: number) => attempt(gateway.request('rules.revoke', { id }).then(saved.reload));

  return (
    <Section title="Saved rules">
      <Loaded from={saved}>
        {({ rules }) =>
          rules.length === 0 ? (
            <Row
              title="No rules yet"
              note="When you answer Always, the rule is listed here, and you can take it back."
            />
          ) : (
            rules.map(({ id, description, createdAt }) => (
              <Row key={id} title={reveal(description)} note={`Saved ${formatMoment(createdAt)}`}>
                <Button aria-label={`Revoke: ${description}`} onClick={() => revoke(id)}>
                  Revoke
                </Button>
              </Row>
            ))
          )
        }
      </Loaded>
    </Section>
  );
}
