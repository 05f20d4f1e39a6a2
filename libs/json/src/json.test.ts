import { canonicalJson, excerpt, mismatch, parseJson } from './index.js';

it('parses only what the log would give back unchanged', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  expect(parseJson(nested(64))).toHaveProperty('value');
  expect(parseJson(nested(65)).problem).toContain('64 levels');
  expect(parseJson('[1e999]').problem).toContain('out of range');
  expect(parseJson('{').problem).toBe('is not valid JSON');
});

it('writes keys in one order, __proto__ among them', () => {
  expect(canonicalJson(JSON.parse('{"b":{"d":1,"c":2},"__proto__":1}'))).toBe('{"__proto__":1,"b":{"c":2,"d":1}}');
});

it('does not cut a character in half', () => {
  expect(excerpt('a🙂🙂', 2)).toBe('a… (4 more characters)');
});

it('takes no inherited property for one of the value', () => {
  expect(mismatch({ required: ['toString'] }, {})).toContain('toString');
  expect(mismatch({ properties: { constructor: { type: 'string' } } }, {})).toBeUndefined();
});

it('gets through a pattern that would backtrack, and a circle of references', () => {
  expect(mismatch({ pattern: '^(a+)+$' }, `${'a'.repeat(5000)}b`)).toContain('must match pattern');
  expect(mismatch({ if: { type: 'string' }, then: { $ref: '#' } }, 'a')).toContain('without end');
});

it.each([
  { prefixItems: [{ type: 'string' }], items: false },
  { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'string' }], additionalItems: false },
])('checks the tuple %j', (schema) => {
  expect([['a'], [1], ['a', 'b']].map((value) => mismatch(schema, value) === undefined)).toEqual([true, false, false]);
});
