import {
  FilePen,
  FilePlus,
  FileSearch,
  FileText,
  FolderInput,
  FolderOpen,
  Globe,
  type LucideIcon,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from 'lucide-react';
import { capitalise } from '../lib/format.ts';

type Arguments = Record<string, unknown>;

interface ToolDescription {
  icon: LucideIcon;
  label: string;
  /** What it acts on, for the folded row. */
  subject: string;
  /** What it was given, for the open row. */
  input: string;
  /** What sets this call apart, for the folded row. */
  note?: string;
}

const text = (value: unknown) => (typeof value === 'string' ? value : '');
const record = (value: unknown) => (typeof value === 'object' && value ? (value as Arguments) : {});
const prefixLines = (prefix: string, value: unknown) => text(value).replace(/^/gm, prefix);
const lines = (...parts: string[]) => parts.filter(Boolean).join('\n');

/** The dispatcher takes a tool's arguments as an object or as JSON text. */
function nested(value: unknown): Arguments {
  try {
    return record(typeof value === 'string' ? JSON.parse(value) : value);
  } catch {
    return {};
  }
}

function replacements(args: Arguments): string[] {
  const edits = Array.isArray(args.edits) ? args.edits.map(record) : [args];
  return edits.map((edit) => lines(prefixLines('- ', edit.oldText), prefixLines('+ ', edit.newText)));
}

const listed = (value: unknown) => [value].flat().map(text).filter(Boolean).join(', ');
const comment = (words: string, value: unknown) => listed(value) && `# ${words} ${listed(value)}`;

function describeCommand(args: Arguments): ToolDescription {
  const subject = text(args.command);
  const input = lines(
    comment('in', args.workdir),
    comment('reaching', args.hosts),
    comment('reading', args.folders),
    comment('changing', args.writeFolders),
    comment('with a one-time code for', args.code),
    `$ ${subject}`,
  );
  const note = args.elevated === true ? 'Outside the sandbox' : '';
  return { icon: SquareTerminal, label: 'Run', subject, input, note };
}

const within = (sought: unknown, path: string) => [text(sought), path].filter(Boolean).join(' in ');
const plain = (icon: LucideIcon, label: string, subject: string) => ({ icon, label, subject, input: subject });

/** The arguments come from the model, so any of them may be missing or of the wrong type. */
export function describeTool(name: string, args: Arguments): ToolDescription {
  const path = text(args.path);
  switch (name) {
    case 'read':
      return plain(FileText, 'Read', path);
    case 'write':
      return { icon: FilePlus, label: 'Write', subject: path, input: lines(path, prefixLines('+ ', args.content)) };
    case 'edit':
      return { icon: FilePen, label: 'Edit', subject: path, input: lines(path, ...replacements(args)) };
    case 'list':
      return plain(FolderOpen, 'List', within(args.pattern, path));
    case 'search':
      return plain(FileSearch, 'Search files', within(args.text ?? args.pattern ?? args.query, path));
    case 'move':
      return plain(
        FolderInput,
        'Move',
        `${text(args.path ?? args.from ?? args.source)} → ${text(args.to ?? args.destination)}`,
      );
    case 'delete':
      return plain(Trash2, 'Delete', path);
    case 'web_fetch':
      return plain(Globe, 'Fetch', text(args.url));
    case 'web_search':
      return plain(Search, 'Search the web', text(args.query));
    case 'exec':
      return describeCommand(args);
    case 'use_tool':
      if (text(args.name)) return describeTool(text(args.name), nested(args.args));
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
