import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { launch } from '../harness/programs.js';
import { MECHANISMS } from './mechanisms.mjs';

const MAIN = fileURLToPath(new URL('main.mjs', import.meta.url));
const PATIENCE = 900_000;
/** These are missed within a few seeds. `MECHANISMS=all` tries the others too. */
const QUICK = ['epoch-check', 'request-keys', 'letter-numbers', 'unknown-outcome', 'reservation'];

/** In a process of its own, since it takes over all timers. */
async function simulate(...args) {
  const { child, output } = launch(process.execPath, [MAIN, '--json', ...args]);
  await once(child, 'close');
  const lines = output().trim().split('\n');
  if (!/^\d+ seeds/.test(lines.pop())) throw new Error(output());
  return lines.map((line) => JSON.parse(line));
}

it(
  'keeps every promise in 200 seeds, each of which runs the same alone',
  async () => {
    const runs = (await Promise.all([simulate('1-100'), simulate('101-200')])).flat();
    expect(runs).toHaveLength(200);
    expect(runs.flatMap(({ seed, broken }) => broken.map((how) => ({ seed, ...how })))).toEqual([]);

    // A promise about something that never happened would hold too.
    expect([...new Set(runs.flatMap(({ types }) => Object.keys(types)))]).toEqual(
      expect.arrayContaining([
        ...['calls.lost', 'calls.returned', 'usage.assumed', 'approval.answered', 'transcript.compacted'],
        ...['state.written', 'task.claimed', 'room.spoke', 'routine.fired', 'deliveries.released', 'move.arrived'],
        ...['allowance.recalled', 'allowance.refused', 'mission.verdict', 'mission.debriefed'],
      ]),
    );
    for (const seed of [77, 200]) expect(await simulate(String(seed))).toEqual([runs[seed - 1]]);
  },
  PATIENCE,
);

it.each(process.env.MECHANISMS === 'all' ? Object.keys(MECHANISMS) : QUICK)(
  'finds a promise broken without the mechanism %s',
  async (name) => {
    const { broken } = (await simulate('1-1000', '--without', name)).at(-1);
    expect(broken.map(({ promise }) => promise)).toContain(MECHANISMS[name].breaks);
  },
  PATIENCE,
);
