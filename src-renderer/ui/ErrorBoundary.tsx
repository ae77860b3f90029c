import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../src-main/protocol/frames.ts';
import { Button } from './Button.tsx';
import { Empty } from './Empty.tsx';

export class ErrorBoundary extends Component<{ children: ReactNode; fallback?: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: messageOf(error) };
  }

  override render() {
    if (this.state.failure === undefined) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return (
      this.props.fallback ?? (
        <Empty picture={<CircleAlert />} title="This could not be shown" action={reload}>
          {this.state.failure}
        </Empty>
      )
    );
  }
}
