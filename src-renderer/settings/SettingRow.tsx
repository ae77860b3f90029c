import './settings.css';
import { X } from 'lucide-react';
import { Switch } from 'radix-ui';
import { useState } from 'react';
import { messageOf } from '../../src-main/protocol/frames.ts';
import type { Setting, SettingValue } from '../../src-main/protocol/shapes.ts';
import { gateway } from '../gateway/connection.ts';
import { optionLabel } from '../lib/format.ts';
import { useEnterKey } from '../lib/useEnterKey.ts';
import { ModelName, ModelPicker } from '../models/ModelPicker.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Row } from '../ui/Row.tsx';
import { Select } from '../ui/Select.tsx';
import { useConfig } from './config.ts';

interface ControlProps {
  setting: Setting;
  save(value: SettingValue | null): Promise<boolean>;
}

const CONTROLS = { switch: Toggle, number: Typed, text: Typed, choice: Choice, model: Model, models: Models };

export function SettingRow({ setting }: { setting: Setting }) {
  const { reload } = useConfig();
  const [error, setError] = useState<string>();
  const Control = CONTROLS[setting.control];

  async function save(value: SettingValue | null) {
    const refusal = await gateway
      .request('config.set', { key: setting.key, value })
      .then(reload)
      .then(() => undefined, messageOf);
    setError(refusal);
    return refusal === undefined;
  }

  return (
    <>
      <Row title={setting.title} note={setting.description}>
        <Control setting={setting} save={save} />
      </Row>
      {error && <Notice tone="error">{error}</Notice>}
    </>
  );
}

function Toggle({ setting, save }: ControlProps) {
  return (
    <Switch.Root className="switch" aria-label={setting.title} checked={setting.value === true} onCheckedChange={save}>
      <Switch.Thumb />
    </Switch.Root>
  );
}

/** Saves on Enter or on leaving the field. Emptied, it restores the default, unless the setting can be empty. */
function Typed({ setting, save }: ControlProps) {
  const [typed, setTyped] = useState<string>();
  const enter = useEnterKey(commit);
  const numeric = setting.control === 'number';

  async function commit() {
    if (typed === undefined) return;
    const text = typed.trim();
    // What is not a number goes as text, for the gateway to refuse with its reason.
    const value = numeric && Number.isFinite(Number(text)) ? Number(text) : text;
    const saved = text === '' ? (!numeric && (await save(''))) || (await save(null)) : await save(value);
    if (saved) setTyped((now) => (now === typed ? undefined : now));
  }

  return (
    <input
      className={numeric ? 'input setting number' : 'input setting'}
      aria-label={setting.title}
      inputMode={numeric ? 'decimal' : 'text'}
      spellCheck={false}
      value={typed ?? String(setting.value ?? '')}
      onChange={({ target }) => setTyped(target.value)}
      {...enter}
      onBlur={commit}
    />
  );
}

function Choice({ setting: { title, value, options = [] }, save }: ControlProps) {
  return (
    <Select label={title} value={String(value ?? '')} onChoose={save}>
      {value === undefined && <option value="">Default</option>}
      {options.map((option) => (
        <option key={option} value={option}>
          {optionLabel(option)}
        </option>
      ))}
    </Select>
  );
}

function Model({ setting: { title, value }, save }: ControlProps) {
  return <ModelPicker label={title} value={typeof value === 'string' ? value : undefined} onChoose={save} />;
}

function Models({ setting: { title, value }, save }: ControlProps) {
  const ids = Array.isArray(value) ? value : [];
  return (
    <div className="model-chips">
      {ids.map((id) => (
        <span key={id} className="chip">
          <ModelName id={id} />
          <IconButton icon={X} label={`Remove ${id}`} onClick={() => save(ids.filter((other) => other !== id))} />
        </span>
      ))}
      <ModelPicker label={title} placeholder="Add" onChoose={(id) => save([...new Set([...ids, id])])} />
    </div>
  );
}
