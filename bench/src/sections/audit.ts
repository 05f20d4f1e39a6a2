import { randomInt } from 'node:crypto';
import type { StoreLocation } from '../../../dist/libs/log/src/index.js';
import { freshProcess } from '../machine/fresh-process.js';
import { newDatabase, STORE_KINDS } from '../muster/database.js';
import { buildLongTeam, LONG_TEAM as team } from '../muster/long-team.js';
import { openMuster } from '../muster/node.js';
import { medians, table, timed, type Section } from '../section.js';
import type * as Self from './audit.js';

const LENGTHS = [100_000, 1_000_000];
const MOMENTS = 20;

type Figures = Record<'verify' | 'replay' | 'show' | 'memory', number>;

export async function measure(store: StoreLocation, events: number): Promise<Figures> {
  const muster = await openMuster(store);
  const rateOf = async (name: 'audit.verify' | 'audit.replay'): Promise<number> => {
    const start = performance.now();
    const result = await muster.call(name, { team });
    if (!result.ok || result.events !== events) throw new Error(`${name} gave ${JSON.stringify(result)}.`);
    return (events * 1000) / (performance.now() - start);
  };
  const [verify, replay] = [await rateOf('audit.verify'), await rateOf('audit.replay')];
  const memory = process.resourceUsage().maxRSS / 1024;
  let show = 0;
  for (let moment = 0; moment < MOMENTS; moment++) {
    show = Math.max(show, await timed(() => muster.call('audit.show', { team, at: String(randomInt(10, events)) })));
  }
  await muster.close();
  return { verify, replay, show, memory };
}

export const audit: Section = {
  title: 'Audit of a team with a long history',
  async run({ repeats, scale }) {
    const rows = [];
    for (const kind of STORE_KINDS) {
      for (const length of LENGTHS) {
        await using database = await newDatabase(kind);
        const events = await buildLongTeam(database.store, length * scale);
        const results = await medians([kind], repeats, async () => {
          await using run = freshProcess<typeof Self>(import.meta.url);
          return await run.call('measure', database.store, events);
        });
        rows.push(
          ...results.map(([, { verify, replay, memory, show }]) => [kind, events, verify, replay, memory, show]),
        );
      }
    }
    return table(
      ['store', 'events', 'verify, events/s', 'replay, events/s', 'peak memory, MB', 'slowest show, ms'],
      rows,
    );
  },
};
