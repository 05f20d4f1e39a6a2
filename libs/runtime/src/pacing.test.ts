import { jest } from '@jest/globals';
import { BURST, FEW, GAP, MOST_WAITING, Pacing, PRESENCE } from './pacing.js';

let pacing;
beforeEach(() => {
  jest.useFakeTimers();
  pacing = new Pacing();
});
afterEach(() => jest.useRealTimers());

const quietRequest = (team = 'quiet') => pacing.run(team, async () => 'answered');

/** Sends requests that are never answered, and gives the list of those that were let in. */
function flood(count, team = 'loud') {
  const admitted = [];
  for (let at = 0; at < count; at++) void pacing.run(team, () => new Promise(() => admitted.push(at)));
  return admitted;
}

it('holds nothing back from a team that has the node to itself', async () => {
  await quietRequest('loud');
  expect(flood(1000)).toHaveLength(1000);
});

it('lets a flood in at an even pace and in order, while a quiet team is answered at once', async () => {
  await quietRequest();
  const admitted = flood(1000);
  const atOnce = admitted.length;
  expect(atOnce).toBe(FEW + BURST + 1);
  expect(await quietRequest()).toBe('answered');

  await jest.advanceTimersByTimeAsync(50 * GAP);
  expect(admitted).toEqual(Array.from({ length: atOnce + 50 }, (_, at) => at));
});

it('lets the rest in once the quiet team has gone', async () => {
  await quietRequest();
  const admitted = flood(MOST_WAITING);
  await jest.advanceTimersByTimeAsync(PRESENCE + GAP);
  expect(admitted).toHaveLength(MOST_WAITING);
});

it('does not give each of many batches a new burst', async () => {
  await quietRequest();
  await Promise.all(Array.from({ length: FEW + BURST + 1 }, () => quietRequest('loud')));
  expect(flood(FEW + BURST)).toHaveLength(FEW);
});

it('never holds back a team that makes one request after another', async () => {
  for (let at = 0; at < 10 * BURST; at++) await Promise.all([quietRequest('one'), quietRequest('other')]);
  expect(jest.getTimerCount()).toBe(0);
});

it('refuses a team that has too many waiting, and no other', async () => {
  await quietRequest();
  flood(FEW + BURST + 1 + MOST_WAITING);
  await expect(quietRequest('loud')).rejects.toMatchObject({ code: 'overloaded' });
  expect(await quietRequest()).toBe('answered');
});
