import { z } from 'zod';
import type { Setting, SettingValue } from '../protocol/shapes.ts';
import { Config } from './schema.ts';

/** The config's schema as plain data: what the form, the reference page and the hints are made from. */
export interface Outline {
  type?: string;
  title?: string;
  group?: string;
  description?: string;
  control?: Setting['control'];
  default?: unknown;
  enum?: string[];
  properties?: Record<string, Outline>;
  additionalProperties?: Outline | false;
  items?: Outline;
}

export const outline = () => z.toJSONSchema(Config) as Outline;

/** Every setting with its dotted key. `<id>` stands for a name of the owner's choosing. */
export function leaves(node = outline(), key = ''): [key: string, node: Outline][] {
  if (node.description) return [[key, node]];
  if (node.items) return leaves(node.items, `${key}[]`);
  if (node.additionalProperties) return leaves(node.additionalProperties, `${key}.<id>`);
  return Object.entries(node.properties ?? {}).flatMap(([name, child]) => leaves(child, key ? `${key}.${name}` : name));
}

export function outlineAt(path: readonly PropertyKey[]): Outline | undefined {
  return path.reduce<Outline | undefined>(
    (node, step) => node?.properties?.[String(step)] ?? node?.items ?? (node?.additionalProperties || undefined),
    outline(),
  );
}

export const valueAt = (tree: unknown, path: readonly PropertyKey[]): unknown =>
  path.reduce((node, step) => (node as Record<PropertyKey, unknown> | undefined)?.[step], tree);

const CONTROLS: Record<string, Setting['control']> = { boolean: 'switch', integer: 'number', number: 'number' };

export function settingsForm(config: Config): Setting[] {
  return leaves().flatMap(([key, { title, group, description, control, type, enum: options }]) => {
    if (!title || !group || !description) return [];
    const value = valueAt(config, key.split('.')) as SettingValue | undefined;
    return {
      key,
      group,
      title,
      description,
      options,
      value,
      control: control ?? (options ? 'choice' : (CONTROLS[type ?? ''] ?? 'text')),
    };
  });
}
