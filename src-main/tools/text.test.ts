import fc from 'fast-check';
import { expect, test } from 'vitest';
import { head, tail } from './clip.ts';
import { portableSchema } from './portable-schema.ts';
import { page } from './read.ts';
import { applyEdits } from './write.ts';

const text = fc.string({ unit: 'grapheme', maxLength: 60 });

test('a clipped text is a whole start or end, as long as fits', () => {
  fc.assert(
    fc.property(text, fc.nat(100), (whole, maxBytes) => {
      const [start, end] = [head(whole, maxBytes), tail(whole, maxBytes)];
      expect([whole.startsWith(start), whole.endsWith(end), start.isWellFormed(), end.isWellFormed()]).toEqual([
        true,
        true,
        true,
        true,
      ]);
      for (const part of [start, end]) {
        expect(Buffer.byteLength(part)).toBeLessThanOrEqual(maxBytes);
        expect(part === whole || Buffer.byteLength(part) > maxBytes - 4).toBe(true);
      }
    }),
  );
});

test('following the footers of read gives back the whole file', () => {
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), fc.integer({ min: 4, max: 200 }), (lines, maxBytes) => {
      let rebuilt = '';
      let range = {};
      for (;;) {
        const [, body, offset, column] = /^([\s\S]*?)(?:\n\[Line.*offset=(\d+)(?:, column=(\d+))?\.\])?$/.exec(
          page(lines, range, maxBytes),
        );
        expect(Buffer.byteLength(body)).toBeLessThanOrEqual(maxBytes);
        rebuilt += body + (offset && !column ? '\n' : '');
        if (!offset) break;
        range = { offset: Number(offset), column: Number(column ?? 0) };
      }
      expect(rebuilt).toBe(lines.join('\n'));
    }),
  );
});

test('edits apply to the original, in any order', () => {
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), (replacements) => {
      const edits = replacements.map((newText, index) => ({ oldText: `<${index}>`, newText }));
      expect(applyEdits(edits.map(({ oldText }) => oldText).join('|'), edits.toReversed())).toBe(
        replacements.join('|'),
      );
    }),
  );
  expect(() =>
    applyEdits('abc', [
      { oldText: 'ab', newText: '' },
      { oldText: 'bc', newText: '' },
    ]),
  ).toThrow('overlap');
});

test('any schema reduces to the portable keys, at every depth', () => {
  const { schema } = fc.letrec((tie) => {
    const child = fc.oneof({ maxDepth: 3 }, fc.constantFrom(true, {}, { $ref: '#' }, { type: 'null' }), tie('schema'));
    const children = fc.array(child, { maxLength: 2 });
    const named = fc.dictionary(fc.constantFrom('a', 'not', 'type'), child, { maxKeys: 2 });
    const type = fc.constantFrom('string', 'object', 'array', ['integer', 'null'], ['null']);
    const keys = {
      type,
      properties: named,
      patternProperties: named,
      items: child,
      not: child,
      allOf: children,
      anyOf: children,
      const: fc.jsonValue({ maxDepth: 1 }),
    };
    return { schema: fc.record({ ...keys, required: fc.subarray(['a', 'gone']) }, { requiredKeys: [] }) };
  });
  function check({ type, properties, items, required = [], ...rest }) {
    expect(type).toMatch(/^(string|number|integer|boolean|array|object)$/);
    expect(Object.keys(rest).filter((key) => key !== 'enum')).toEqual([]);
    expect([Boolean(properties), Boolean(items)]).toEqual([type === 'object', type === 'array']);
    for (const name of required) expect(properties).toHaveProperty(name);
    for (const child of [...Object.values(properties ?? {}), ...(items ? [items] : [])]) check(child);
  }
  fc.assert(
    fc.property(schema, (given) => check(portableSchema(given))),
    { numRuns: 100 },
  );
});

test('references and alternatives keep their meaning', () => {
  const form = (kind, more) => ({
    type: 'object',
    properties: { kind: { const: kind }, ...more },
    required: ['kind', ...Object.keys(more)],
  });
  const schema = {
    oneOf: [form('at', { time: { $ref: '#/$defs/time' } }), form('never', {})],
    $defs: { time: { type: 'integer', description: 'When' } },
  };
  expect(portableSchema(schema)).toEqual({
    type: 'object',
    properties: { kind: { type: 'string', enum: ['at', 'never'] }, time: { type: 'integer', description: 'When' } },
    required: ['kind'],
  });
});
