import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { copyText } from '../lib/clipboard.ts';
import { IconButton } from './IconButton.tsx';
import { attempt } from './toasts.ts';

const CONFIRM_MS = 1500;

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);

  async function copy() {
    setCopied(await attempt(copyText(text)));
    setTimeout(setCopied, CONFIRM_MS, false);
  }

  return <IconButton icon={copied ? Check : Copy} label={copied ? 'Copied' : label} onClick={copy} />;
}
