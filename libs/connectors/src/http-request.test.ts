import fc from 'fast-check';
import { requestFor } from './http-request.js';

const context = { key: 'k', team: 'Läden', agent: 'clerk', thread: 'main', chain: 4, metadata: { customer: 'añ' } };
const tool = {
  name: 'order',
  url: 'https://shop.example/orders/{{id}}/lines?customer={{ metadata.customer }}',
  headers: { 'X-Note': '{{note}}' },
};

it('keeps any text within its own path segment, header or parameter', () => {
  const nasty = fc.constantFrom('../a', '%2e%2e', 'a?b#c', '\r\nHost: x', '{{metadata.customer}}', '\\', '&customer=b');
  const texts = fc.oneof(nasty, fc.string({ unit: 'binary', minLength: 3 }));
  fc.assert(
    fc.property(texts, (text) => {
      const request = requestFor(tool, { id: text, note: text, q: text }, context);
      const url = new URL(request.url);
      expect(url.origin).toBe('https://shop.example');
      expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'orders', text, 'lines']);
      expect([...url.searchParams]).toEqual([
        ['customer', 'añ'],
        ['q', text],
      ]);
      expect(Object.values(request.headers).join('')).toMatch(/^[ -~]*$/);
      expect(decodeURIComponent(request.headers['x-note'])).toBe(text);
    }),
    { seed: 3, numRuns: 300 },
  );
});

it.each(['', '.', '..'])('refuses %j as a path segment', (id) => {
  expect(() => requestFor(tool, { id, note: '' }, context)).toThrow('that would be another path');
});

it('lets no argument stand in for metadata', () => {
  const args = { id: 1, note: '' };
  expect(() => requestFor(tool, { ...args, customer: 'bo' }, context)).toThrow('customer is set by the tool itself');
  expect(() => requestFor(tool, { ...args, 'metadata.customer': 'bo' }, { ...context, metadata: undefined })).toThrow(
    'order needs metadata.customer',
  );
});

it('sends the other arguments as the query of a GET, and as the body of a POST', () => {
  const args = { id: 7, note: '', tags: ['a', 2], none: null };
  expect(requestFor(tool, args, context).url).toBe(
    'https://shop.example/orders/7/lines?customer=a%C3%B1&tags=a&tags=2',
  );
  expect(requestFor({ ...tool, method: 'POST' }, args, context).body).toBe('{"tags":["a",2],"none":null}');
});
