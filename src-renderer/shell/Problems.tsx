import { useStatus } from '../gateway/status.ts';
import { Notice } from '../ui/Notice.tsx';

export function Problems() {
  const problems = useStatus(({ status }) => status?.problems) ?? [];
  return problems.map(({ message, key }) => (
    <Notice key={`${key}:${message}`} tone="warning">
      {key && !message.includes(key) && <code>{key}: </code>}
      {message}
    </Notice>
  ));
}
