import type { ReactNode } from 'react';

interface Props {
  picture: ReactNode;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ picture, title, children, action }: Props) {
  return (
    <div className="empty">
      {picture}
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}
