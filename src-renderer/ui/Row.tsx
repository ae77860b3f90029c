import type { ReactNode } from 'react';

interface Props {
  title: ReactNode;
  note?: ReactNode;
  /** Goes under the rest, at full width. */
  detail?: ReactNode;
  children?: ReactNode;
}

/** A line in a list of settings or providers: what it is on the left, its controls on the right. */
export function Row({ title, note, detail, children }: Props) {
  return (
    <div className="row">
      <div className="row-text">
        <div className="row-title">{title}</div>
        {note && <small>{note}</small>}
      </div>
      <div className="row-controls">{children}</div>
      {detail && <div className="row-detail">{detail}</div>}
    </div>
  );
}
