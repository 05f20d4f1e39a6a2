import { isWithin, prefixFrom, sign } from './signing.js';

it.each([
  ['API.shop.example', 'https://api.shop.example/orders', true],
  ['api.shop.example', 'http://api.shop.example/', false],
  ['api.shop.example', 'https://api.shop.example:8443/', false],
  ['api.shop.example', 'https://api.shop.example.evil.example/', false],
  ['api.shop.example', 'https://api.shop.example@evil.example/', false],
  ['shop.example', 'https://api.shop.example/', false],
  ['https://git.example/repos/ours/', 'https://git.example/repos/ours', true],
  ['https://git.example/repos/ours', 'https://git.example/repos/ours/a%2Fb?x', true],
  ['https://git.example/repos/ours', 'https://git.example/repos/ours-too', false],
  ['https://git.example/repos/ours', 'https://git.example/repos/ours/%2e%2e/theirs', false],
  ['https://git.example/repos/ours', 'https://git.example/repos/ours/..%2Ftheirs', false],
])('a credential for %s may go to %s: %s', (given, url, allowed) => {
  expect(isWithin(new URL(url), [prefixFrom(given)])).toBe(allowed);
});

it.each(['*.shop.example', 'ftp://shop.example', 'https://me:pw@shop.example', 'shop.example?x', 'a b'])(
  'takes %s for no prefix',
  (given) => expect(prefixFrom(given)).toBeUndefined(),
);

it.each([
  [{}, '?key=x', { authorization: 'Bearer me:secret' }],
  [{ scheme: 'Basic' }, '?key=x', { authorization: 'Basic bWU6c2VjcmV0' }],
  [{ header: 'X-Key' }, '?key=x', { 'x-key': 'me:secret' }],
  [{ query: 'key' }, '?key=me%3Asecret', {}],
])('places a secret by %j', (placement, search, expected) => {
  const [url, headers] = [new URL('https://shop.example/?key=x'), new Headers()];
  sign(url, headers, 'me:secret', placement);
  expect([url.search, Object.fromEntries(headers)]).toEqual([search, expected]);
});
