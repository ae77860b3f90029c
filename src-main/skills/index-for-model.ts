import { z } from 'zod';
import { boundedList, search } from '../tools/listing.ts';
import { defineTool, says } from '../tools/tool.ts';
import type { FoundSkill, SkillLibrary } from './library.ts';

const INDEX_CHARS = 4000;
const DESCRIPTION_CHARS = 200;

const usable = (skills: FoundSkill[]) => skills.filter((skill) => skill.eligible && skill.forModel);
const line = ({ name, description, filePath }: FoundSkill, maxChars: number) =>
  `${name}: ${description.slice(0, maxChars).toWellFormed()} (${filePath})`;

/** A line for each skill. The model reads the body when it chooses one. */
export const skillIndex = (skills: FoundSkill[]) =>
  boundedList(
    usable(skills).map((skill) => line(skill, DESCRIPTION_CHARS)),
    INDEX_CHARS,
    'skills_search',
  );

export const skillSearchTool = (library: SkillLibrary) =>
  defineTool({
    name: 'skills_search',
    description: 'Finds skills that are not listed: {query}.',
    input: z.object({ query: z.string().max(500) }),
    plan: ({ query }) => ({
      effect: { kind: 'none' },
      run: async () =>
        says(
          search(usable(library.all()), query)
            .map((skill) => line(skill, 1024))
            .join('\n') || 'No skill matches.',
        ),
    }),
  });
