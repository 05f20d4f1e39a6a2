import { AddressGuard } from './address-guard.js';

// These are only judged as text. Nothing is looked up or dialled.
const PRIVATE = [
  ...['127.0.0.1', '0.0.0.0', '10.1.2.3', '172.16.0.1', '192.168.1.1', '169.254.1.1', '100.64.0.1', '224.0.0.1'],
  ...['::', '::1', 'fe80::1', 'fd00::1', '::ffff:10.1.2.3', '::7f00:1', '64:ff9b::a01:203', '2002:a01:203::'],
];

it('allows only public addresses', () => {
  const guard = new AddressGuard();
  expect(PRIVATE.filter((address) => guard.allows(address))).toEqual([]);
  expect(['93.184.216.34', '2606:2800:220:1::1'].map((address) => guard.allows(address))).toEqual([true, true]);
});

it('allows what the operator lists, and no more', () => {
  const guard = new AddressGuard(['10.1.0.0/16', '::1']);
  expect(PRIVATE.filter((address) => guard.allows(address))).toEqual(['10.1.2.3', '::1', '::ffff:10.1.2.3']);
});

it.each(['http://2130706433', 'http://0x7f.1', 'http://[::ffff:127.0.0.1]'])('sees through %s', (url) => {
  expect(new AddressGuard().refusalOf(new URL(url).hostname)?.message).toMatch('not a public address');
});
