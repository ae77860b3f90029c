import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Permission, Policy } from '../policy/policy.ts';
import { messageOf } from '../protocol/frames.ts';
import type { Redactor } from '../secrets/redactor.ts';
import { boundedList, search } from './listing.ts';
import { portableSchema } from './portable-schema.ts';
import { type Args, defineTool, says, type Tool, type ToolContext, type ToolOutput } from './tool.ts';

export const DISPATCHER = 'use_tool';
const INDEX_CHARS = 1500;

export interface ToolResult extends ToolOutput {
  approval?: Permission['approval'];
  /** Why it did not run to its end. */
  failure?: 'unknown' | 'refused' | 'error';
}

export type ToolRegistry = ReturnType<typeof createRegistry>;

/** Every tool, and the one way to call any of them. */
export function createRegistry(tools: Tool[], policy: Policy, redactor: Redactor) {
  const rare = tools.filter((tool) => !tool.common);
  const declare = ({ name, description, parameters }: Tool) => ({
    name,
    description,
    parameters: portableSchema(parameters),
  });
  const dispatcher = defineTool({
    name: DISPATCHER,
    common: true,
    description:
      'Calls one of the tools listed under "more-tools", with name and args. Pass search alone to get their parameters.',
    input: z.object({
      name: z.string().optional(),
      // A string, because some providers refuse an object whose properties are not declared.
      args: z
        .union([z.string(), z.record(z.string(), z.unknown())])
        .optional()
        .describe('A JSON object'),
      search: z.string().optional(),
    }),
    plan({ name, args, search: words }) {
      const tool = name ? find(name) : undefined;
      if (tool && args !== undefined) return tool.plan(typeof args === 'string' ? parseArgs(args) : args);
      if (name && !tool && args !== undefined)
        throw new Error(`There is no tool called ${name}. Look for one with search.`);
      const found = tool ? [tool] : search(rare, words ?? name ?? '');
      const text = found.map((each) => JSON.stringify(declare(each))).join('\n');
      return { effect: { kind: 'none' }, run: async () => says(text || 'No tool matches.') };
    },
  });
  const all = [...tools, dispatcher];
  const find = (name: string): Tool | undefined =>
    all.find((tool) => [tool.name, ...(tool.aliases ?? [])].includes(name.toLowerCase()) || tool.name === name);

  async function attempt(tool: Tool, args: Args, context: ToolContext): Promise<ToolResult> {
    let approval: Permission['approval'];
    try {
      const plan = tool.plan(args);
      const permission = await policy.permit(plan.effect, context);
      approval = permission.approval;
      // A link can be swapped while the question is open, and the yes was for what was shown.
      const moved = approval && !isDeepStrictEqual(tool.plan(args).effect, plan.effect);
      const refusal =
        permission.refusal ??
        (moved ? 'The path changed while the owner was being asked, so it was not done.' : undefined);
      if (refusal) return { ...says(refusal), isError: true, approval, failure: 'refused' };
      context.signal.throwIfAborted();
      return { ...(await plan.run(context)), approval };
    } catch (error) {
      return { ...says(messageOf(error)), isError: true, approval, failure: 'error' };
    }
  }

  return {
    /** Fixed for as long as the gateway runs, so that requests keep their prefix. */
    declared: all.filter((tool) => tool.common).map(declare),
    index: boundedList(
      rare.map(({ name, description }) => `${name}: ${description.split(/(?<=\.) /)[0]?.slice(0, 140)}`),
      INDEX_CHARS,
      `${DISPATCHER} with search`,
    ),

    /** Never throws: a failure is a result that says why. */
    async invoke(name: string, args: Args, context: ToolContext): Promise<ToolResult> {
      const tool = find(name);
      if (!tool) return { ...says(`There is no tool called ${name}.`), isError: true, failure: 'unknown' };
      const onProgress = (text: string) => context.onProgress?.(redactor.redact(text));
      const result = await attempt(tool, args, { ...context, onProgress });
      const content = result.content.map((block) =>
        block.type === 'text' ? { ...block, text: redactor.redact(block.text) } : block,
      );
      return { ...result, content };
    },
  };
}

export function parseArgs(text: string): Args {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(text.trim() || '{}'));
  } catch {
    throw new Error('args must be a JSON object.');
  }
}
