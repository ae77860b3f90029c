import { z } from 'zod';
import type { ImageContent, TextContent } from '../models/types.ts';
import type { Effect } from '../policy/effect.ts';
import type { Caller } from '../policy/policy.ts';
import { Refusal } from '../protocol/frames.ts';

export type Args = Record<string, unknown>;

export interface ToolContext extends Caller {
  /** The most text that the model has room for. A longer result is cut, and kept whole in a file. */
  maxBytes: number;
  /** Takes the end of the output so far. */
  onProgress?(text: string): void;
  /** For what a tool learns only on the way, such as where a redirect leads. Throws if it is refused. */
  permit(effect: Effect): Promise<void>;
  /** The one-time code that the owner typed for this call. */
  code?: string | undefined;
  /** Whether there was a sandbox when a command was judged. */
  judgedWithSandbox?: boolean;
  /** A rule let the command run unasked, for what some files are now. */
  restsOnFiles?: boolean | undefined;
}

export interface ToolOutput {
  /** What the model reads. */
  content: (TextContent | ImageContent)[];
  /** The same facts as data, for a program that called the tool. */
  details?: Record<string, unknown>;
  isError?: boolean;
  /** Where outside text in it came from, such as a host name. The chat is exposed from then on. */
  outside?: string | undefined;
  /** The addresses in a page or a search result, which an exposed chat may fetch without asking. */
  links?: string[];
  /** The files whose text it holds, if they are not simply the effect's path. */
  readFiles?: string[];
}

/** What a call would do, and the way to do exactly that. Making a plan changes nothing. */
export interface Plan {
  effect: Effect;
  run(context: ToolContext): Promise<ToolOutput>;
}

export interface Tool {
  name: string;
  /** Its first sentence stands for a rare tool in the prompt. */
  description: string;
  /** JSON Schema. */
  parameters: object;
  /** A common tool's schema is in every request; the others' come on demand. */
  common?: boolean;
  aliases?: string[];
  plan(args: Args): Plan;
}

interface Definition<Input extends z.ZodType> extends Omit<Tool, 'parameters' | 'plan'> {
  input: Input;
  /** Other names for its parameters, as older skills and other assistants' habits have them. */
  renamed?: Record<string, string>;
  plan(input: z.output<Input>): Plan;
}

export function defineTool<Input extends z.ZodType>({ input, renamed = {}, plan, ...tool }: Definition<Input>): Tool {
  return {
    ...tool,
    parameters: z.toJSONSchema(input, { io: 'input' }),
    plan(args) {
      // Models write null for what they mean to leave out.
      const given = Object.entries(args).filter(([, value]) => value !== null);
      const parsed = input.safeParse(Object.fromEntries(given.map(([key, value]) => [renamed[key] ?? key, value])));
      if (!parsed.success) throw new Refusal(`Wrong arguments for ${tool.name}:\n${z.prettifyError(parsed.error)}`);
      return plan(parsed.data);
    },
  };
}

export const says = (text: string, details?: ToolOutput['details']): ToolOutput => ({
  content: [{ type: 'text', text }],
  ...(details && { details }),
});

/** Models often put numbers in quotes. */
export const count = (min = 1) => z.coerce.number().min(min).transform(Math.floor).optional();
