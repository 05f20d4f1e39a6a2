import { setTimeout as delay } from 'node:timers/promises';
import type { StoreLocation } from '../../../dist/libs/log/src/index.js';
import { cpuTime } from '../machine/cpu.js';
import { freshProcess } from '../machine/fresh-process.js';
import { newDatabase, STORE_KINDS } from '../muster/database.js';
import { caughtUp, openMuster } from '../muster/node.js';
import { medians, percentile, table, type Section } from '../section.js';
import type * as Self from './routines.js';

const ROUTINES = 10_000;
const BOTS_PER_TEAM = 100;
/** How long the routines are watched while they wait, and how long the setting up may take for each, in milliseconds. */
const [WATCHED, SETTING_UP] = [5000, 1];

interface Figures {
  idle: number;
  median: number;
  last: number;
  finished: number;
}

/** Each routine has a bot of its own, since a bot takes its turns in the Bot Chat one at a time. */
export async function measure(store: StoreLocation, teams: number): Promise<Figures> {
  const count = teams * BOTS_PER_TEAM;
  const due = Date.now() + 5000 + count * SETTING_UP + WATCHED;
  const agents = Array.from({ length: BOTS_PER_TEAM }, (_, n) => ({ name: `bot-${n}` }));
  const schedule = new Date(due).toISOString();
  const routines = agents.map(({ name: agent }) => ({ name: 'digest', agent, schedule, prompt: 'Sum up the day.' }));
  const script = agents.map(({ name: agent }) => ({ agent, say: 'Nothing new.' }));
  const first = await openMuster(store);
  for (let n = 0; n < teams; n++)
    await first.call('team.apply', { name: `team-${n}`, model: 'scripted', agents, routines, script });
  await caughtUp(first);
  // Teams that wait are unloaded, so they have to be found and loaded in time.
  await first.close();
  const muster = await openMuster(store);

  const [starts, ends]: [number[], number[]] = [[], []];
  muster.parts.runtime.subscribe((_, events) => {
    for (const { type, data } of events) {
      if (type === 'turn.started') starts.push(Date.now() - due);
      if (type === 'routine.finished' && (data as { status: string }).status === 'answered')
        ends.push(Date.now() - due);
    }
  });
  if (due - Date.now() < WATCHED) throw new Error('Setting up took too long to see the routines wait.');
  const before = cpuTime();
  await delay(WATCHED - 2000);
  const idle = (100 * (cpuTime() - before)) / (WATCHED - 2000);
  while (ends.length < count && Date.now() < due + 60_000) await delay(50);
  await muster.close();
  if (starts.length !== count || ends.length !== count)
    throw new Error(`Of ${count} routines, ${starts.length} started and ${ends.length} answered.`);
  return { idle, median: percentile(starts, 0.5), last: percentile(starts, 1), finished: percentile(ends, 1) };
}

export const routines: Section = {
  title: 'Routines that are due in the same millisecond',
  async run({ repeats, scale }) {
    const teams = Math.ceil((ROUTINES * scale) / BOTS_PER_TEAM);
    const results = await medians(STORE_KINDS, repeats, async (kind) => {
      await using database = await newDatabase(kind);
      await using run = freshProcess<typeof Self>(import.meta.url);
      return await run.call('measure', database.store, teams);
    });
    return table(
      [
        'store',
        'routines',
        'CPU while they wait, % of a core',
        'median start, ms',
        'last start, ms',
        'last result, ms',
      ],
      results.map(([kind, { idle, median, last, finished }]) => [
        kind,
        teams * BOTS_PER_TEAM,
        idle,
        median,
        last,
        finished,
      ]),
    );
  },
};
