import type { ComponentProps } from 'react';

type Props = ComponentProps<'button'> & { tone?: 'plain' | 'primary' | 'quiet' | 'danger' };

export function Button({ tone = 'plain', className = '', ...rest }: Props) {
  return <button type="button" className={`button ${tone} ${className}`} {...rest} />;
}
