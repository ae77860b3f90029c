import { ToggleGroup } from 'radix-ui';

interface Props {
  label: string;
  /** Each option's value, and its name. */
  options: Record<string, string>;
  value: string;
  onChoose(value: string): void;
}

export function Segments({ label, options, value, onChoose }: Props) {
  return (
    <ToggleGroup.Root
      className="segments"
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(chosen) => chosen && onChoose(chosen)}
    >
      {Object.entries(options).map(([option, name]) => (
        <ToggleGroup.Item key={option} value={option}>
          {name}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
