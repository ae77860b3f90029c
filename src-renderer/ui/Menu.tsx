import { DropdownMenu } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';

type Props = ComponentProps<typeof DropdownMenu.Content> & { trigger: ReactNode };

export function Menu({ trigger, ...content }: Props) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="menu floating"
          align="start"
          sideOffset={6}
          collisionPadding={8}
          {...content}
        />
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
