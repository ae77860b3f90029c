import './models.css';
import { Command } from 'cmdk';
import { Check, ChevronDown, Search } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useState } from 'react';
import type { ModelChoice } from '../../src-main/protocol/shapes.ts';
import { formatTokens, shortModelName } from '../lib/format.ts';
import { Button } from '../ui/Button.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { useModel, useModels } from './models.ts';

/** Per provider, until a search narrows the list. */
const MOST_SHOWN = 60;

interface Props {
  label: string;
  value?: string | undefined;
  placeholder?: string;
  tone?: 'plain' | 'quiet';
  onChoose(id: string): void;
}

export function ModelName({ id }: { id: string }) {
  return <span className="truncate">{useModel(id)?.name ?? shortModelName(id)}</span>;
}

export function ModelPicker({ label, value, placeholder = 'Choose a model', tone = 'plain', onChoose }: Props) {
  const [open, setOpen] = useState(false);
  const models = useModels();

  function choose(id: string) {
    setOpen(false);
    onChoose(id);
  }

  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button tone={tone} className="model-button">
          <span className="visually-hidden">{label}: </span>
          {value ? <ModelName id={value} /> : placeholder}
          <ChevronDown />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="model-picker floating"
          aria-label={label}
          align="start"
          sideOffset={6}
          collisionPadding={8}
        >
          <Loaded from={models}>{(all) => <ModelList models={all} value={value} onChoose={choose} />}</Loaded>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function ModelList({ models, value, onChoose }: { models: ModelChoice[] } & Pick<Props, 'value' | 'onChoose'>) {
  const [search, setSearch] = useState('');
  const words = search.toLowerCase().split(/\s+/);
  const matches = models
    .filter(({ id, name, providerName }) =>
      words.every((word) => `${id} ${name} ${providerName}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => Number(b.id === value) - Number(a.id === value));
  const groups = [...Map.groupBy(matches, (model) => model.providerName)];
  const unlisted = groups.reduce((sum, [, group]) => sum + Math.max(0, group.length - MOST_SHOWN), 0);

  return (
    <Command label="Search models" shouldFilter={false} loop>
      <div className="model-search">
        <Search />
        <Command.Input placeholder="Search models" autoFocus value={search} onValueChange={setSearch} />
      </div>
      <Command.List label="Models">
        {groups.map(([provider, group]) => (
          <Command.Group key={provider} heading={<div className="list-heading">{provider}</div>}>
            {group.slice(0, MOST_SHOWN).map(({ id, name, contextWindow }) => (
              <Command.Item key={id} className="option" value={id} onSelect={() => onChoose(id)}>
                <span className="truncate">{name}</span>
                {id === value && <Check className="chosen" />}
                <small title="Context window, in tokens">{formatTokens(contextWindow)}</small>
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
      {matches.length === 0 && <p className="list-note">No model matches. Providers are added in Settings.</p>}
      {unlisted > 0 && <p className="list-note">Search to see {unlisted} more.</p>}
    </Command>
  );
}
