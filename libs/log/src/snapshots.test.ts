import { randomBytes } from 'node:crypto';
import { freeze, loadSnapshot, openStore, saveSnapshot } from './index.js';

/** Saves a snapshot every `step` events, as a host would, and gives the positions of those that are kept. */
async function keptAfter(events, step, state) {
  const store = await openStore({ file: ':memory:' });
  for (let seq = step; seq <= events; seq += step) {
    await store.sql`INSERT INTO commits VALUES ('s', ${seq - step + 1}, ${seq}, 1, ${`h${seq}`}, '', '')`;
    await saveSnapshot(store, 's', 1, { seq, hash: `h${seq}` }, freeze({ seq, state }));
  }
  const seqs = (await store.sql`SELECT seq FROM snapshots ORDER BY seq`).map(({ seq }) => seq);
  const found = [await loadSnapshot(store, 's', 1), await loadSnapshot(store, 's', 1, events / 2)];
  await store.close();
  return { seqs, found: found.map((snapshot) => snapshot?.state.seq) };
}

it('keeps the latest snapshot and a bounded series that leaves no long stretch to fold', async () => {
  const { seqs, found } = await keptAfter(4_000_000, 5000, '');
  expect(seqs.length).toBeLessThanOrEqual(257);
  expect(Math.max(...seqs.map((seq, at) => seq - (seqs[at - 1] ?? 0)))).toBeLessThanOrEqual(4_000_000 / 120);
  expect(found).toEqual([4_000_000, seqs.findLast((seq) => seq <= 2_000_000)]);
});

it('keeps fewer of a large state', async () => {
  const { seqs } = await keptAfter(200_000, 20_000, randomBytes(5_000_000));
  expect(seqs).toEqual([40_000, 80_000, 120_000, 160_000, 200_000]);
});
