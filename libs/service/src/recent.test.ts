import { Recent } from './recent.js';

let reads = 0;
const read = async () => ++reads;
beforeEach(() => void (reads = 0));

it('reads once while it trusts what it has, and again when told to forget', async () => {
  const recent = new Recent(Infinity);
  expect(await Promise.all([recent.get('a', read), recent.get('a', read), recent.get('b', read)])).toEqual([1, 1, 2]);
  recent.forget('a');
  expect(await Promise.all([recent.get('a', read), recent.get('b', read)])).toEqual([3, 2]);
});

it('keeps no failure', async () => {
  const recent = new Recent(Infinity);
  await expect(recent.get('a', () => Promise.reject(new Error('down')))).rejects.toThrow('down');
  expect(await recent.get('a', read)).toBe(1);
});

it('lets go of what it no longer trusts, though nobody asks for that again', async () => {
  const recent = new Recent(0);
  for (const key of ['a', 'b', 'c', 'c']) await recent.get(key, read);
  expect([reads, recent.kept.size]).toEqual([4, 1]);
});
