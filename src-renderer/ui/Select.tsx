import { ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  label: string;
  value: string | undefined;
  onChoose(value: string): void;
  children: ReactNode;
}

export function Select({ label, value, onChoose, children }: Props) {
  return (
    <span className="select">
      <select className="input" aria-label={label} value={value} onChange={({ target }) => onChoose(target.value)}>
        {children}
      </select>
      <ChevronDown />
    </span>
  );
}
