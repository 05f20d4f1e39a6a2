import { decodeBody } from './bodies.js';

it.each([
  ['text/csv; charset=windows-1252', Buffer.from([0x80, 0x35]), '€5'],
  ['application/json; charset=Shift_JIS', Buffer.from([0x93, 0xfa, 0x96, 0x7b]), '日本'],
  ['text/html', Buffer.from('<meta charset="latin1">café', 'latin1'), '<meta charset="latin1">café'],
  ['text/plain', Buffer.from('open(f, encoding="utf-16") # café'), 'open(f, encoding="utf-16") # café'],
  ['text/plain; charset=no-such', Buffer.from('café'), 'café'],
])('decodes a body of the type %s', async (type, bytes, text) => {
  expect(await decodeBody(bytes, type)).toBe(text);
});
