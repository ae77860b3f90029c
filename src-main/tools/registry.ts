import { z } from 'zod';
import type { Config } from '../config/schema.ts';
import { isEnabled } from '../policy/toolset.ts';
import type { CallContext, Invoker, ToolResult } from './invoke.ts';
import { boundedList, search } from './listing.ts';
import { portableSchema } from './portable-schema.ts';
import { type Args, defineTool, type Plan, says, type Tool } from './tool.ts';

export const DISPATCHER = 'use_tool';
const INDEX_CHARS = 1500;

const declare = ({ name, description, parameters }: Tool) => ({
  name,
  description,
  parameters: portableSchema(parameters),
});
const namesOf = ({ name, aliases = [] }: Tool) => [name, ...aliases];

export type ToolRegistry = ReturnType<typeof createRegistry>;

/** The tools that the owner's settings give the assistant, and how the model learns of them. */
export function createRegistry(installed: Tool[], invoker: Invoker, settings: () => Config['tools']) {
  const dispatcher: Tool = defineTool({
    name: DISPATCHER,
    common: true,
    description:
      'Calls one of the tools listed under "more-tools", with name and args. Pass search alone to get their parameters.',
    input: z.object({
      name: z.string().optional(),
      // A string, because some providers refuse an object whose properties are not declared.
      args: z.string().optional().describe('A JSON object'),
      search: z.string().optional(),
    }),
    plan({ name, args, search: words }): Plan {
      if (name && args !== undefined) throw new Error('args must be a JSON object.');
      const text = search(offer().rare, words ?? name ?? '')
        .map((tool) => JSON.stringify(declare(tool)))
        .join('\n');
      return { effect: { kind: 'none' }, run: async () => says(text || 'No tool matches.') };
    },
  });

  function offerFor(chosen: Config['tools']) {
    const enabled = installed.filter((tool) => isEnabled(namesOf(tool), chosen));
    const rare = enabled.filter((tool) => !tool.common);
    const lines = rare.map(({ name, description }) => `${name}: ${description.split(/(?<=\.) /)[0]?.slice(0, 140)}`);
    const tools = [...enabled, dispatcher];
    return {
      chosen,
      tools,
      rare,
      declared: tools.filter((tool) => tool.common).map(declare),
      index: boundedList(lines, INDEX_CHARS, `${DISPATCHER} with search`),
    };
  }
  let offered: ReturnType<typeof offerFor> | undefined;
  function offer(): ReturnType<typeof offerFor> {
    if (offered?.chosen !== settings()) offered = offerFor(settings());
    return offered;
  }

  function invoke(name: string, args: Args, caller: CallContext): Promise<ToolResult> | ToolResult {
    const isIt = (tool: Tool) => namesOf(tool).some((each) => each === name || each === name.toLowerCase());
    const tool = offer().tools.find(isIt);
    if (!tool)
      return invoker.refuse(
        name,
        installed.some(isIt) ? `The owner has switched off the tool ${name}.` : `There is no tool called ${name}.`,
        caller,
      );
    const inner = tool === dispatcher && typeof args.name === 'string' && parseArgs(args.args);
    return inner ? invoke(String(args.name), inner, caller) : invoker.invoke(tool, args, caller);
  }

  return {
    /** These change only with the settings, so that requests keep their prefix. */
    get declared() {
      return offer().declared;
    },
    get index() {
      return offer().index;
    },
    invoke,
  };
}

function parseArgs(given: unknown): Args | undefined {
  try {
    return z
      .record(z.string(), z.unknown())
      .parse(typeof given === 'string' ? JSON.parse(given.trim() || '{}') : given);
  } catch {
    return undefined;
  }
}
