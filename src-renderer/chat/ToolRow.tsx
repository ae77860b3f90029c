import { useLayoutEffect, useRef } from 'react';
import type { Approval, ApprovalOutcome } from '../../src-main/protocol/shapes.ts';
import { ApprovalCard } from '../approvals/ApprovalCard.tsx';
import { reveal } from '../approvals/ExactText.tsx';
import { Scrollable } from '../ui/Scrollable.tsx';
import { Spinner } from '../ui/Spinner.tsx';
import { Attachments } from './Attachments.tsx';
import { textOf, useChat } from './chat.ts';
import { describeTool } from './describe-tool.ts';
import type { ToolCall, ToolResult } from './entries.ts';
import { FoldButton } from './FoldButton.tsx';
import { useFold } from './kept.ts';

const LONGEST_SUBJECT = 200;

const OUTCOMES: Record<ApprovalOutcome, string> = {
  'allow-once': 'Allowed once',
  'allow-always': 'Always allowed',
  'allow-task': 'Allowed for this task',
  deny: 'Denied',
  expired: 'Not answered in time',
  'nobody-to-ask': 'Nobody to ask',
  cancelled: 'Cancelled',
};

interface Props {
  foldKey: string;
  call: ToolCall;
  result: ToolResult | undefined;
  stage: 'past' | 'running' | 'next';
  approval: Approval | undefined;
}

export function ToolRow({ foldKey, call, result, stage, approval }: Props) {
  const { icon: Icon, label, subject, input, note } = describeTool(call.name, call.arguments);
  const running = stage === 'running' && !approval;
  const [open, toggle] = useFold(foldKey, running);
  const live = useChat(({ liveOutput }) => (running && liveOutput?.toolCallId === call.id ? liveOutput.text : ''));
  const output = result ? textOf(result.content) : live;
  const declined = result?.approval !== undefined && !result.approval.startsWith('allow');

  return (
    <div className="step">
      <FoldButton open={open} onToggle={toggle}>
        {running ? <Spinner /> : <Icon />}
        <span className="step-label">{label}</span>
        <code className="truncate">{reveal(subject.slice(0, LONGEST_SUBJECT))}</code>
        {note && <small>{note}</small>}
        {approval && <small className="caution">Needs you</small>}
        {result?.approval && <small>{OUTCOMES[result.approval]}</small>}
        {result?.isError && !declined && <small className="failure">Failed</small>}
        {!result && stage === 'past' && <small>No result</small>}
      </FoldButton>
      {open && (input || output) && (
        <div className="tool-detail">
          {input && <Scrollable className="tool-input">{input}</Scrollable>}
          {output && <Output text={output} live={running} />}
        </div>
      )}
      {open && result && <Attachments message={result} />}
      {approval && <ApprovalCard approval={approval} />}
    </div>
  );
}

function Output({ text, live }: { text: string; live: boolean }) {
  const box = useRef<HTMLPreElement>(null);

  useLayoutEffect(() => {
    if (live && text) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text, live]);

  return <Scrollable ref={box}>{text}</Scrollable>;
}
