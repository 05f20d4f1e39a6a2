import fc from 'fast-check';
import { redactor, redactWithin } from './redaction.js';

const secrets = fc.stringMatching(/^[A-Z]{4}[ -~]{0,30}[A-Z]{4}$/);
const seeded = { seed: 5, numRuns: 300 };
const unquoted = (text) => JSON.stringify(text).slice(1, -1);

it.each([
  ['as it is', (text) => text],
  ['in JSON', unquoted],
  ['in JSON within JSON', (text) => unquoted(unquoted(text))],
  ['as PHP and Go write JSON', (text) => unquoted(text).replaceAll('/', '\\/').replaceAll('&', '\\u0026')],
  ['in a URL', encodeURIComponent],
  ['in a form', (text) => new URLSearchParams({ '': text }).toString().slice(1)],
  [
    'in HTML',
    (text) => text.replace(/[&<"']/g, (c) => ({ '&': '&amp;', '<': '&lt;', '"': '&quot;', "'": '&#39;' })[c]),
  ],
  ['in hex', (text) => Buffer.from(text).toString('hex')],
])('takes out a secret that is written %s', (_, write) => {
  const isTakenOut = (secret) => redactor([secret])(`got ${write(secret)} here`) === 'got [secret] here';
  fc.assert(
    fc.property(
      secrets.filter((secret) => !/\\{2}/.test(secret)),
      isTakenOut,
    ),
    seeded,
  );
});

it('takes it out of base64 wherever in the text it begins', () => {
  fc.assert(
    fc.property(secrets, fc.string(), fc.constantFrom('base64', 'base64url'), (secret, before, encoding) => {
      const encoded = Buffer.from(`${before}${secret}!`).toString(encoding);
      expect(redactor([secret])(encoded)).toContain('[secret]');
    }),
    seeded,
  );
});

it('leaves nothing of a secret that holds another, or has several lines', () => {
  const redact = redactor(['abcdefgh', 'abcdefgh-ijkl', 'BEGIN\nMIIE\nEND']);
  expect(redact('abcdefgh-ijkl, abcdefgh, BEGIN\\nMIIE\\nEND')).toBe('[secret], [secret], [secret]');
  expect(redactWithin({ abcdefgh: [1, 'an abcdefgh'] }, redact)).toEqual({ '[secret]': [1, 'an [secret]'] });
});

it('leaves other text alone', () => {
  expect(redactor(['a.c.e.g.i', 'short'])('abcdefghi, short')).toBe('abcdefghi, short');
});
