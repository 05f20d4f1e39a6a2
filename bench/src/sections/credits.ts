import { setTimeout as delay } from 'node:timers/promises';
import type { Muster } from '../../../dist/libs/service/src/index.js';
import { freshProcess } from '../machine/fresh-process.js';
import { newDatabase } from '../muster/database.js';
import { caughtUp, openMuster } from '../muster/node.js';
import { relayTeam, runChain } from '../muster/relay.js';
import { medians, table, type Section } from '../section.js';
import { throughput, WARM_UP, type Driver } from '../workload.js';
import type * as Self from './credits.js';

const SETUPS = ['no price', 'a price', 'a price and a balance'] as const;
type Setup = (typeof SETUPS)[number];

async function requireBooked(muster: Muster): Promise<void> {
  while ((await muster.call('credit.get', {})).lent > 0) await delay(100);
  const { spent } = await muster.call('credit.get', {});
  const { items } = await muster.call('usage.list', { by: 'model' });
  if (spent === 0 || spent !== items[0]?.cost) throw new Error(`${items[0]?.cost} was used, and ${spent} booked.`);
}

export async function measure(setup: Setup, seconds: number): Promise<{ rate: number; cpu: number }> {
  await using database = await newDatabase('embedded');
  const muster = await openMuster(database.store);
  try {
    if (setup !== 'no price') await muster.call('price.set', { name: 'relay/*', input: 3, cached: 0.3, output: 15 });
    if (setup === 'a price and a balance') await muster.call('credit.add', { amount: 1e12 });
    const driver: Driver = {
      createTeam: (team) => muster.call('team.apply', relayTeam(team)),
      chain: (team, text) => runChain(muster, team, text),
      caughtUp: () => caughtUp(muster),
    };
    await throughput(driver, WARM_UP * seconds);
    const { rate, cpu } = await throughput(driver, 2 * seconds);
    if (setup === 'a price and a balance') await requireBooked(muster);
    return { rate, cpu };
  } finally {
    await muster.close();
  }
}

export const credits: Section = {
  title: 'The embedded relay with a balance',
  async run({ repeats, duration }) {
    const results = await medians(SETUPS, repeats, async (setup) => {
      await using run = freshProcess<typeof Self>(import.meta.url);
      return await run.call('measure', setup, duration);
    });
    const plain = results[0]?.[1].rate ?? NaN;
    const rows = results.map(([setup, { rate, cpu }]) => [setup, rate, `${(rate / plain).toFixed(2)}×`, cpu]);
    return table(['with', 'turns/s', 'over no price', 'CPU ms a turn'], rows);
  },
};
