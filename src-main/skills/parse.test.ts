import { existsSync, globSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSkill } from './parse.ts';

test.for([
  ['clean', '---\nname: tides\ndescription: "Use when: the sea moves"\n---\nBody'],
  ['saved by Windows', '\uFEFF\r\n---\r\nname: tides\r\ndescription: "Use when: the sea moves"\r\n---\r\nBody'],
  ['with an unquoted colon', '---\nName: "tides"\nDescription: Use when: the sea\n  moves\n---'],
  ['folded', '---\ndescription: >\n  Use when:\n  the sea moves\n---\n'],
  ['with no front matter', '# Tides\n\nUse when:\nthe sea moves\n\nMore.'],
])('a skill that is %s loads', ([, text]) => {
  expect(parseSkill(text, 'tides')).toMatchObject({
    name: 'tides',
    description: 'Use when: the sea moves',
    forModel: true,
  });
});

test('front matter is never executed', () => {
  for (const tag of ['js', 'javascript', '\n---js'])
    parseSkill(`---${tag}\n{ name: globalThis.executed = "yes" }\n---\nBody`, 'x');
  expect(globalThis.executed).toBeUndefined();
});

test('any front matter gives a name and a one-line description', () => {
  const line = fc
    .tuple(fc.constantFrom('name: ', 'description: ', 'metadata: ', '  ', '- ', ''), fc.oneof(fc.string(), fc.json()))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const { name, description } = parseSkill(`---\n${lines.join('\n')}\n---\nBody`, 'folder');
      for (const value of [name, description]) expect(value).toMatch(/^.+$/);
    }),
  );
});

test("other people's skills all load", ({ skip }) => {
  const folder = '../shared/data/skills';
  skip(!existsSync(folder), 'the collection of third-party skills is not beside the project');
  const paths = globSync(`${folder}/**/{SKILL,skill}.md`);
  expect(paths.length).toBeGreaterThan(200);
  for (const path of paths)
    expect(parseSkill(readFileSync(path, 'utf8'), 'folder').description, path).toMatch(/\p{L}{2}/u);
});
