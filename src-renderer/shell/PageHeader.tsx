import { PanelLeft } from 'lucide-react';
import { IconButton } from '../ui/IconButton.tsx';
import { setDrawerOpen } from './navigation.ts';

export function PageHeader({ title, children }: { title: string; children?: React.ReactNode }) {
  return (
    <header className="page-header">
      <IconButton className="narrow-only" icon={PanelLeft} label="Show sidebar" onClick={() => setDrawerOpen(true)} />
      <h1 className="truncate">{title}</h1>
      {children}
    </header>
  );
}
