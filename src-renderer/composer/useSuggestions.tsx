import { type KeyboardEvent, useId, useState } from 'react';
import { gateway } from '../gateway/connection.ts';
import { mirror } from '../gateway/mirror.ts';
import { isComposing } from '../lib/useEnterKey.ts';

const useCommands = mirror(async () => {
  const { commands } = await gateway.request('chat.commands', {});
  return commands.map(({ name, description }) => ({ name: name.replace(/^\/?/, '/'), description }));
});

/** The slash commands that begin with what has been typed, as a list that the text field steers. */
export function useSuggestions(text: string, complete: (text: string) => void) {
  const id = useId();
  const commands = useCommands().data ?? [];
  const [choice, setChoice] = useState({ text, index: 0, dismissed: false });
  if (choice.text !== text) setChoice({ text, index: 0, dismissed: false });

  const offered = text.startsWith('/') && !choice.dismissed;
  const matches = offered ? commands.filter(({ name }) => name.startsWith(text.toLowerCase())) : [];
  const active = matches[choice.index];

  function takesKey(event: KeyboardEvent): boolean {
    if (!active || isComposing(event) || event.shiftKey) return false;
    const move = (by: number) => setChoice({ ...choice, index: (choice.index + by + matches.length) % matches.length });
    if (event.key === 'ArrowDown') move(1);
    else if (event.key === 'ArrowUp') move(-1);
    else if (event.key === 'Escape') setChoice({ ...choice, dismissed: true });
    else if (event.key === 'Tab' || (event.key === 'Enter' && active.name !== text)) complete(`${active.name} `);
    else return false;
    event.preventDefault();
    return true;
  }

  const list = active && (
    <div id={id} className="suggestions menu floating" role="listbox" aria-label="Commands">
      {matches.map((command) => (
        <div
          key={command.name}
          id={id + command.name}
          className="option"
          role="option"
          tabIndex={-1}
          aria-selected={command === active}
          onMouseDown={(event) => {
            event.preventDefault();
            complete(`${command.name} `);
          }}
        >
          <code>{command.name}</code>
          <small className="truncate">{command.description}</small>
        </div>
      ))}
    </div>
  );

  const fieldProps = active && { 'aria-controls': id, 'aria-activedescendant': id + active.name };
  return { list, takesKey, fieldProps };
}
