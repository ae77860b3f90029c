import { Check, Lightbulb } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { configure, useChat } from '../chat/chat.ts';
import { useStatus } from '../gateway/status.ts';
import { optionLabel } from '../lib/format.ts';
import { ModelPicker } from '../models/ModelPicker.tsx';
import { useModel } from '../models/models.ts';
import { Button } from '../ui/Button.tsx';
import { Menu } from '../ui/Menu.tsx';

/** This chat's model and thinking level. Choosing the default one makes the chat follow the default again. */
export function ChatChoices() {
  const defaults = useStatus(({ status }) => status);
  const modelId = useChat(({ session }) => session?.model) ?? defaults?.model ?? undefined;
  const level = useChat(({ session }) => session?.thinkingLevel) ?? defaults?.thinkingLevel ?? 'off';
  const levels = useModel(modelId)?.thinkingLevels ?? [];

  return (
    <>
      <ModelPicker
        label="Model"
        tone="quiet"
        value={modelId}
        onChoose={(id) => configure({ model: id === defaults?.model ? null : id })}
      />
      {levels.length > 1 && (
        <Menu
          side="top"
          trigger={
            <Button tone="quiet" aria-label={`Thinking: ${optionLabel(level)}`} title="Thinking level">
              <Lightbulb /> {optionLabel(level)}
            </Button>
          }
        >
          <DropdownMenu.Label className="list-heading">Thinking</DropdownMenu.Label>
          <DropdownMenu.RadioGroup value={level}>
            {levels.map((option) => (
              <DropdownMenu.RadioItem
                key={option}
                className="option"
                value={option}
                onSelect={() => configure({ thinkingLevel: option === defaults?.thinkingLevel ? null : option })}
              >
                {optionLabel(option)}
                {option === level && <Check className="chosen" />}
              </DropdownMenu.RadioItem>
            ))}
          </DropdownMenu.RadioGroup>
        </Menu>
      )}
    </>
  );
}
