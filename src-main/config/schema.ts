import { z } from 'zod';
import { ThinkingLevel } from '../protocol/shapes.ts';

/** A group of settings, each with a default. Keys that it does not know are reported. */
const section = <Shape extends z.ZodRawShape>(shape: Shape) => {
  const group = z.strictObject(shape);
  return group.prefault({} as z.input<typeof group>);
};

/** A setting with a title also has a field in the app. */
const shown = (group: string, title: string, description: string, control?: 'model' | 'models') => ({
  group,
  title,
  description,
  ...(control && { control }),
});

const webAddress = z.url({ protocol: /^https?$/, error: 'expected an address that starts with http:// or https://' });
const modelId = z.string().regex(/^[^/\s]+\/\S.*$/, 'expected provider/model, such as "ollama/qwen3"');
const price = z.number().min(0).default(0);

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const Api = z.enum([
  'openai-completions',
  'openai-responses',
  'anthropic-messages',
  'google-generative-ai',
  'azure-openai-responses',
  'bedrock-converse-stream',
  'ollama',
]);

const ModelSettings = z.strictObject({
  id: z.string().min(1).describe("The provider's own id for the model."),
  name: z.string().optional().describe('Its name in the model picker.'),
  contextWindow: z
    .int()
    .min(1024)
    .optional()
    .describe('Tokens that it can hold. Ollama is asked for exactly this many.'),
  maxTokens: z.int().min(1).optional().describe('The longest reply, in tokens.'),
  reasoning: z.boolean().optional().describe('Whether it takes a thinking level.'),
  input: z
    .array(z.enum(['text', 'image']))
    .optional()
    .describe('Add `image` if it can see pictures.'),
  cost: z
    .strictObject({ input: price, output: price, cacheRead: price, cacheWrite: price })
    .optional()
    .describe('US dollars per million tokens: `input`, `output`, `cacheRead`, `cacheWrite`.'),
  compat: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("pi-ai's switches for a server that departs from its API."),
});

const ProviderSettings = z.strictObject({
  baseUrl: webAddress.optional().describe('Its address. Required for a provider that Limpet does not know.'),
  apiKey: z.string().optional().describe('Its key. A key entered in the app goes to the keychain instead.'),
  api: Api.optional().describe(
    'The API that it speaks; `openai-completions` for a provider that Limpet does not know.',
  ),
  headers: z.record(z.string(), z.string()).optional().describe('Extra HTTP headers.'),
  timeoutSeconds: z.number().positive().max(86_400).optional().describe('Overrides the two timeouts above.'),
  models: z.array(ModelSettings).default([]),
});
export type ProviderSettings = z.infer<typeof ProviderSettings>;

const ModelOrder = z.strictObject({
  primary: modelId
    .optional()
    .meta(shown('Models', 'Default model', 'Answers every chat that has not chosen another.', 'model')),
  fallbacks: z
    .array(modelId)
    .default([])
    .meta(shown('Models', 'Fallback models', 'Tried in order when the chosen model fails.', 'models')),
});

const toolNames = z.array(z.string().min(1).max(200)).default([]);
const seconds = (fallback: number) => z.number().positive().max(86_400).default(fallback);

export const Config = z.strictObject({
  agents: section({
    defaults: section({
      model: z.preprocess((value) => (typeof value === 'string' ? { primary: value } : value), ModelOrder).prefault({}),
      thinkingDefault: ThinkingLevel.default('low').meta(
        shown('Models', 'Thinking level', 'How long a model that can think does so before it answers.'),
      ),
      userTimezone: z
        .string()
        .refine(isTimeZone, 'expected a time zone, such as "Europe/Berlin"')
        .optional()
        .meta(shown('Assistant', 'Time zone', "Such as Europe/Berlin. Leave it empty to use this computer's.")),
      workspace: z
        .string()
        .min(1)
        .default('workspace')
        .describe("The assistant's folder. A relative path starts at Limpet's own folder."),
      sandbox: section({
        mode: z.enum(['all', 'off']).default('all').describe('With `off`, commands run outside the sandbox, and ask.'),
        backend: z
          .enum(['system', 'docker', 'podman'])
          .default('system')
          .meta(shown('Safety', 'Sandbox', "What confines commands: the system's own sandbox, or a container.")),
        docker: section({
          image: z
            .string()
            .min(1)
            .max(300)
            .default('docker.io/library/node:24')
            .describe('The image that commands run in, with a container back end.'),
        }),
      }),
      bootstrapMaxChars: z
        .int()
        .min(500)
        .default(20_000)
        .describe('Characters of each workspace file that go into the prompt.'),
    }),
  }),
  models: section({
    timeoutSeconds: seconds(180).meta(
      shown('Models', 'Timeout', 'Seconds of silence before a hosted model counts as failed.'),
    ),
    localTimeoutSeconds: seconds(900).meta(
      shown('Models', 'Timeout for local models', 'The same, for a model on this computer or network.'),
    ),
    providers: z.record(z.string(), ProviderSettings).default({}),
  }),
  tools: section({
    askEveryTime: z
      .boolean()
      .default(false)
      .meta(shown('Safety', 'Ask before every tool', 'Even reading a file in the workspace waits for your yes.')),
    profile: z
      .enum(['minimal', 'messaging', 'coding', 'full'])
      .default('full')
      .meta(
        shown(
          'Safety',
          'Tools',
          'Which tools the assistant has. Minimal and messaging have no files, commands or web.',
        ),
      ),
    allow: toolNames.describe('If it is not empty, only these tools. Takes names, `*` and groups such as `group:fs`.'),
    alsoAllow: toolNames.describe('Tools added to the profile.'),
    deny: toolNames.describe('Tools that are never used. It wins over the rest.'),
    exec: section({
      security: z
        .enum(['deny', 'allowlist', 'full'])
        .default('allowlist')
        .describe('`deny` runs no commands. `full` lets any run outside the sandbox.'),
      ask: z
        .enum(['off', 'on-miss', 'always'])
        .default('on-miss')
        .describe('`off` refuses what no rule covers. `always` asks for every command, in the sandbox too.'),
      safeBins: toolNames
        .default(['cut', 'uniq', 'head', 'tail', 'tr', 'wc'])
        .describe('Programs that need no rule outside the sandbox while they only filter their input.'),
    }),
    web: section({
      search: section({
        provider: z
          .enum(['auto', 'brave', 'searxng', 'duckduckgo'])
          .default('auto')
          .meta(
            shown(
              'Web',
              'Search engine',
              'Auto takes Brave if there is a secret called BRAVE_API_KEY, else SearXNG if it has an address, else DuckDuckGo.',
            ),
          ),
        apiKey: z.string().optional().describe("Brave's key, if it is not the secret or variable `BRAVE_API_KEY`."),
        baseUrl: webAddress
          .optional()
          .meta(shown('Web', 'Search address', 'Your SearXNG server, or another address for the chosen engine.')),
      }),
    }),
  }),
  spend: section({
    dailyLimit: z
      .number()
      .min(0)
      .default(5)
      .meta(shown('Spending', 'Daily limit', 'US dollars a day, after which no model is called. 0 is no limit.')),
    dailyUnpricedTokens: z
      .int()
      .min(0)
      .default(2_000_000)
      .meta(
        shown(
          'Spending',
          'Daily limit without a price',
          'Tokens a day for remote models whose price is not known. 0 is no limit.',
        ),
      ),
  }),
  undo: section({
    maxMegabytes: z
      .int()
      .min(10)
      .default(2000)
      .meta(shown('Safety', 'Space for undo', 'Megabytes. The oldest changes are forgotten first.')),
  }),
  approvals: section({
    timeoutSeconds: seconds(1800).meta(
      shown('Assistant', 'Time to answer', 'Seconds before an unanswered request for approval counts as a no.'),
    ),
  }),
  memory: section({
    search: section({
      provider: z.enum(['none']).default('none').describe('Which embeddings search uses. Search is by keyword.'),
    }),
  }),
  desktop: section({
    hotkey: z
      .string()
      .max(100)
      .default('CommandOrControl+Shift+Space')
      .meta(shown('Desktop', 'Quick chat shortcut', 'Opens the small chat from any app. Leave it empty for none.')),
    startAtLogin: z
      .boolean()
      .default(false)
      .meta(shown('Desktop', 'Start at login', 'Limpet starts in the tray when you sign in.')),
    notifications: z
      .boolean()
      .default(true)
      .meta(shown('Desktop', 'Notifications', 'Tells you of replies and questions while you are in another app.')),
  }),
  gateway: section({
    port: z
      .int()
      .min(0)
      .max(65_535)
      .default(18_789)
      .meta(shown('Advanced', 'Port', 'Where browsers, the limpet command and other programs reach Limpet.')),
    bind: z
      .enum(['loopback', 'lan'])
      .default('loopback')
      .describe('`lan` lets other computers connect, still with the token.'),
    auth: section({
      mode: z.enum(['token']).default('token').describe('Callers always need the token.'),
      token: z
        .string()
        .trim()
        .min(1)
        .optional()
        .describe('Else `LIMPET_GATEWAY_TOKEN`, else a random one kept in `gateway.token`.'),
    }),
    controlUi: section({
      allowedOrigins: z.array(webAddress).default([]).describe('Addresses under which a reverse proxy serves Limpet.'),
    }),
    http: section({
      endpoints: section({
        chatCompletions: section({ enabled: z.boolean().default(true).describe('Serves `/v1/chat/completions`.') }),
      }),
    }),
  }),
});
export type Config = z.infer<typeof Config>;
