import type { StoreLocation } from '../../../dist/libs/log/src/index.js';
import { freshProcess } from '../machine/fresh-process.js';
import { newDatabase, STORE_KINDS } from '../muster/database.js';
import { buildLongTeam, LONG_TEAM } from '../muster/long-team.js';
import { openMuster } from '../muster/node.js';
import { chainEnd } from '../muster/relay.js';
import { medians, table, type Section } from '../section.js';
import { randomText } from '../workload.js';
import type * as Self from './restart.js';

const EVENTS = 1_000_000;

/** It never closes Muster, so the next repeat also starts as after a crash. */
export async function measure(store: StoreLocation): Promise<Record<'accepted' | 'answer' | 'chain', number>> {
  const muster = await openMuster(store);
  const start = performance.now();
  let answer = Infinity;
  muster.parts.runtime.subscribe((_, events) => {
    if (events.some(({ type }) => type === 'model.answered')) answer = Math.min(answer, performance.now() - start);
  });
  const posted = await muster.call('message.post', { team: LONG_TEAM, text: randomText() });
  const accepted = performance.now() - start;
  await chainEnd(muster, LONG_TEAM, posted);
  return { accepted, answer, chain: performance.now() - start };
}

export const restart: Section = {
  title: 'First answer after a restart of a team with a long history',
  async run({ repeats, scale }) {
    const rows = [];
    for (const kind of STORE_KINDS) {
      await using database = await newDatabase(kind);
      const events = await buildLongTeam(database.store, EVENTS * scale);
      const results = await medians([kind], repeats, async () => {
        await using run = freshProcess<typeof Self>(import.meta.url);
        return await run.call('measure', database.store);
      });
      rows.push(...results.map(([, { accepted, answer, chain }]) => [kind, events, accepted, answer, chain]));
    }
    return table(['store', 'events', 'message accepted, ms', 'first answer, ms', 'its chain settled, ms'], rows);
  },
};
