import { jest } from '@jest/globals';
import { BURST, UNPACED, GAPS, MOST_WAITING, Pacing, PRESENCE } from './pacing.js';

const AT_ONCE = UNPACED + BURST / GAPS.change;

let pacing;
beforeEach(() => {
  jest.useFakeTimers();
  pacing = new Pacing();
});
afterEach(() => jest.useRealTimers());

const quietRequest = (team = 'quiet', kind = 'change') => pacing.run(team, kind, async () => 'answered');

/** Sends requests that are never answered, and gives the list of those that were let in. */
function flood(count, team = 'loud', kind = 'change') {
  const admitted = [];
  for (let at = 0; at < count; at++) void pacing.run(team, kind, () => new Promise(() => admitted.push(at)));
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
  expect(atOnce).toBe(AT_ONCE);
  expect(await quietRequest()).toBe('answered');

  await jest.advanceTimersByTimeAsync(50 * GAPS.change);
  expect(admitted).toEqual(Array.from({ length: atOnce + 50 }, (_, at) => at));
});

it('lets the rest in once the quiet team has gone', async () => {
  await quietRequest();
  const admitted = flood(MOST_WAITING);
  await jest.advanceTimersByTimeAsync(PRESENCE + GAPS.change);
  expect(admitted).toHaveLength(MOST_WAITING);
});

it('does not give each of many batches a new burst', async () => {
  await quietRequest();
  await Promise.all(Array.from({ length: AT_ONCE }, () => quietRequest('loud')));
  expect(flood(AT_ONCE)).toHaveLength(UNPACED);
});

it('never holds back a team that makes one request after another', async () => {
  for (let at = 0; at < 1000; at++) await Promise.all([quietRequest('one'), quietRequest('other')]);
  expect(jest.getTimerCount()).toBe(0);
});

it('refuses a team that has too many waiting, and no other', async () => {
  await quietRequest();
  flood(AT_ONCE + MOST_WAITING);
  await expect(quietRequest('loud')).rejects.toMatchObject({ code: 'overloaded' });
  expect(await quietRequest()).toBe('answered');
});

it("does not keep a team's changes behind its readers", async () => {
  await quietRequest();
  flood(1000, 'loud', 'read');
  expect(await quietRequest('loud', 'change')).toBe('answered');
});

it('lets a team be stopped while its changes are refused', async () => {
  await quietRequest();
  flood(AT_ONCE + MOST_WAITING);
  expect(await quietRequest('loud', 'control')).toBe('answered');
});

it('does not hold floods back for each other', async () => {
  let [sent, admitted] = [0, 0];
  for (let time = 0; time < 2 * PRESENCE; time += 100) {
    const batches = [flood(20, 'one'), flood(20, 'other')];
    if (time > 1.5 * PRESENCE) [sent, admitted] = [sent + 40, admitted + batches.flat().length];
    await jest.advanceTimersByTimeAsync(100);
  }
  expect(admitted).toBe(sent);
});

it('holds back a team that keeps only two requests under way', async () => {
  await quietRequest();
  let answered = 0;
  const lane = async () => {
    for (; answered < 1000; answered++) await quietRequest('loud');
  };
  void Promise.all([lane(), lane()]);
  await jest.advanceTimersByTimeAsync(50 * GAPS.change);
  expect(answered).toBeGreaterThanOrEqual(50);
  expect(answered).toBeLessThan(150);
});
