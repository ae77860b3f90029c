import { FilePen, FilePlus, FileText, type LucideIcon, Search, SquareTerminal, Wrench } from 'lucide-react';
import { capitalise } from '../lib/format.ts';

type Arguments = Record<string, unknown>;

interface ToolDescription {
  icon: LucideIcon;
  label: string;
  /** What it acts on, for the folded row. */
  subject: string;
  /** What it was given, for the open row. */
  input: string;
}

const text = (value: unknown) => (typeof value === 'string' ? value : '');
const record = (value: unknown) => (typeof value === 'object' && value ? (value as Arguments) : {});
const prefixLines = (prefix: string, value: unknown) => text(value).replace(/^/gm, prefix);
const lines = (...parts: string[]) => parts.filter(Boolean).join('\n');

function replacements(args: Arguments): string[] {
  const edits = Array.isArray(args.edits) ? args.edits.map(record) : [args];
  return edits.map((edit) => lines(prefixLines('- ', edit.oldText), prefixLines('+ ', edit.newText)));
}

/** The arguments come from the model, so any of them may be missing or of the wrong type. */
export function describeTool(name: string, args: Arguments): ToolDescription {
  const path = text(args.path);
  switch (name) {
    case 'read':
      return { icon: FileText, label: 'Read', subject: path, input: path };
    case 'write':
      return { icon: FilePlus, label: 'Write', subject: path, input: lines(path, prefixLines('+ ', args.content)) };
    case 'edit':
      return { icon: FilePen, label: 'Edit', subject: path, input: lines(path, ...replacements(args)) };
    case 'exec': {
      const subject = text(args.command);
      const input = lines(text(args.workdir) && `# in ${args.workdir}`, `$ ${subject}`);
      return { icon: SquareTerminal, label: 'Run', subject, input };
    }
    case 'use_tool':
      if (text(args.name)) return describeTool(text(args.name), record(args.args));
      return { icon: Search, label: 'Find a tool', subject: text(args.search), input: '' };
    default:
      return {
        icon: Wrench,
        label: capitalise(name.replaceAll('_', ' ')),
        subject: Object.values(args).map(text).find(Boolean) ?? '',
        input: Object.keys(args).length > 0 ? JSON.stringify(args, null, 2) : '',
      };
  }
}
