import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Button } from './Button.tsx';

interface Props {
  title: string;
  description?: string;
  className?: string;
  onClose(): void;
  children: ReactNode;
}

export function Modal({ title, description, className = '', onClose, children }: Props) {
  const [opener] = useState(document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content
          className={`modal floating ${className}`}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          {...(description ? {} : { 'aria-describedby': undefined })}
        >
          <Dialog.Title>{title}</Dialog.Title>
          {description && <Dialog.Description className="muted">{description}</Dialog.Description>}
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

type ConfirmProps = Omit<Props, 'children'> & { verb: string; onConfirm(): unknown };

/** Asks before something that cannot be undone. */
export function Confirm({ verb, onConfirm, ...modal }: ConfirmProps) {
  function confirm() {
    modal.onClose();
    onConfirm();
  }

  return (
    <Modal {...modal}>
      <div className="buttons">
        <Button onClick={modal.onClose}>Cancel</Button>
        <Button tone="danger" onClick={confirm}>
          {verb}
        </Button>
      </div>
    </Modal>
  );
}

export function FormButtons({ verb, ready, onCancel }: { verb: string; ready: boolean; onCancel(): void }) {
  return (
    <div className="buttons">
      <Button onClick={onCancel}>Cancel</Button>
      <Button tone="primary" type="submit" disabled={!ready}>
        {verb}
      </Button>
    </div>
  );
}
