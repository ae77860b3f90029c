import fc from 'fast-check';
import { expect, test } from 'vitest';
import { safeFileName } from './intake.ts';
import { changesSince, newPrompt } from './prompt.ts';

test('a reader of the prompt and its updates always knows the current text', () => {
  const text = fc
    .array(fc.constantFrom('a', 'b', 'ab'), { minLength: 1, maxLength: 3 })
    .map((lines) => lines.join('\n'));
  const sections = fc
    .dictionary(fc.constantFrom('SOUL.md', 'USER.md'), text)
    .map((each) => new Map(Object.entries(each)));
  fc.assert(
    fc.property(sections, fc.array(sections), (first, later) => {
      const known = new Map(first);
      let { seen } = newPrompt(first);
      for (const now of later) {
        const changes = changesSince(seen, now);
        for (const [, name, appended, body] of changes?.text.matchAll(/<(\w+\.md)( appended)?>\n([^<]*)\n<\//g) ?? []) {
          if (body.startsWith('(Now empty')) known.delete(name);
          else known.set(name, appended ? `${known.get(name)}\n${body}` : body);
        }
        seen = changes?.seen ?? seen;
        expect(known).toEqual(now);
        expect(changesSince(seen, now)).toBeUndefined();
      }
    }),
  );
});

test('any attachment gets a name that Windows accepts, and that is no path', () => {
  const awkward = fc.constantFrom('..', 'CON', 'nul.txt', 'a:b', '.git', 'a. ', '中'.repeat(200), '..\\..\\a');
  fc.assert(
    fc.property(fc.oneof(awkward, fc.string({ unit: 'binary' }), fc.string()), (name) => {
      const safe = safeFileName(name);
      expect(safe).not.toMatch(/^$|^\.|[. ]$|[<>:"/\\|?*\p{C}]|^(con|nul)(\.|$)/iu);
      expect(Buffer.byteLength(safe)).toBeLessThan(200);
    }),
  );
  expect(safeFileName('Übersicht 2027 (final).pdf')).toBe('Übersicht 2027 (final).pdf');
});
