import { messageOf, Refusal } from '../protocol/frames.ts';
import { type ModelChoice, type Session, type Status, ThinkingLevel } from '../protocol/shapes.ts';

/** What a command can do to the chat that it was typed in. */
export interface CommandTarget {
  session(): Session;
  defaults(): Pick<Status, 'model' | 'thinkingLevel'>;
  models(): Promise<ModelChoice[]>;
  patch(changes: Partial<Pick<Session, 'model' | 'thinkingLevel'>>): Promise<unknown>;
  /** Returns whether anything was running. */
  stop(): Promise<boolean>;
  reset(): Promise<unknown>;
}

interface ChatCommand {
  description: string;
  run(argument: string, chat: CommandTarget): Promise<string>;
}

const MAX_LISTED_MODELS = 12;
const number = (value: number) => value.toLocaleString('en');
const modelOf = (chat: CommandTarget) => chat.session().model ?? chat.defaults().model ?? 'none yet';
const thinkingOf = (chat: CommandTarget) => chat.session().thinkingLevel ?? chat.defaults().thinkingLevel;

async function chooseModel(wanted: string, chat: CommandTarget): Promise<string> {
  if (wanted === 'default') await chat.patch({ model: null });
  else if (wanted.includes('/')) await chat.patch({ model: wanted });
  else {
    const near = (await chat.models())
      .map(({ id }) => id)
      .filter((id) => id.toLowerCase().includes(wanted.toLowerCase()));
    const exact = near.filter((id) => id.toLowerCase().endsWith(`/${wanted.toLowerCase()}`));
    const [only, other] = exact.length > 0 ? exact : near;
    if (!only) throw new Refusal(`No connected model matches "${wanted}".`);
    if (other)
      return `Which one?\n\n${near
        .slice(0, MAX_LISTED_MODELS)
        .map((id) => `- \`/model ${id}\``)
        .join('\n')}`;
    await chat.patch({ model: only });
  }
  return `This chat now uses \`${modelOf(chat)}\`.`;
}

const COMMANDS = new Map<string, ChatCommand>(
  Object.entries<ChatCommand>({
    new: {
      description: 'Start afresh, with another model if you name one. The old chat is kept.',
      async run(model, chat) {
        await chat.reset();
        return `New chat. ${model ? await chooseModel(model, chat).catch(messageOf) : ''}`.trim();
      },
    },
    stop: {
      description: 'Stop the reply and any running command.',
      run: async (_, chat) => ((await chat.stop()) ? 'Stopped.' : 'Nothing is running.'),
    },
    status: {
      description: 'Show the model, how full the chat is, and its cost.',
      async run(_, chat) {
        const { contextTokens, contextWindow, cost, totalTokens, running, activity } = chat.session();
        return [
          `- Model: \`${modelOf(chat)}\`, thinking ${thinkingOf(chat)}`,
          `- Context: ${contextWindow ? `${number(contextTokens)} of ${number(contextWindow)} tokens` : 'empty'}`,
          `- Used: ${number(totalTokens)} tokens${cost > 0 ? `, $${cost.toFixed(cost < 0.1 ? 4 : 2)}` : ''}`,
          `- Now: ${activity ?? (running ? 'working' : 'idle')}`,
        ].join('\n');
      },
    },
    model: {
      description: "Show or change this chat's model.",
      run: async (wanted, chat) =>
        wanted
          ? chooseModel(wanted, chat)
          : `This chat uses \`${modelOf(chat)}\`. Change it with \`/model <name>\` or \`/model default\`.`,
    },
    think: {
      description: 'Show or change how long the model thinks.',
      async run(wanted, chat) {
        const levels = `${ThinkingLevel.options.join(', ')} or default`;
        const level = ThinkingLevel.safeParse(wanted.toLowerCase()).data;
        if (!wanted) return `Thinking is ${thinkingOf(chat)}. Change it with \`/think\` and ${levels}.`;
        if (!level && wanted !== 'default') throw new Refusal(`"${wanted}" is not a thinking level. Use ${levels}.`);
        await chat.patch({ thinkingLevel: level ?? null });
        return `Thinking is now ${thinkingOf(chat)}.`;
      },
    },
    help: {
      description: 'List these commands.',
      run: async () =>
        listCommands()
          .map(({ name, description }) => `- \`/${name}\` ${description}`)
          .join('\n'),
    },
  }),
);

export const listCommands = (): { name: string; description: string }[] =>
  [...COMMANDS].map(([name, { description }]) => ({ name, description }));

/** A command is its name and at most one word. Anything else that starts with a slash, such as a path, is for the model. */
export function parseCommand(text: string): ((chat: CommandTarget) => Promise<string>) | undefined {
  const [, name = '', argument = ''] = (text.length < 600 && /^\/([a-z]+)(?: +(\S+))?$/i.exec(text.trim())) || [];
  const command = COMMANDS.get(name.toLowerCase() === 'reset' ? 'new' : name.toLowerCase());
  return command && ((chat) => command.run(argument, chat));
}
