import { setTimeout as delay } from 'node:timers/promises';
import { PRESENCE } from '../../../dist/libs/runtime/src/pacing.js';
import { freshProcess } from '../machine/fresh-process.js';
import { jsonClient } from '../machine/http.js';
import { newDatabase, STORE_KINDS, type StoreKind } from '../muster/database.js';
import { relayTeam, runChain, TOKEN, WAIT } from '../muster/relay.js';
import { serve } from '../muster/transports.js';
import { medians, percentile, table, timed, type Section } from '../section.js';
import { LANES, randomText, WARM_UP } from '../workload.js';
import type * as Self from './flood.js';

/** Between the quiet team's chains. */
const PAUSE = 10;
/** How many chains the flood has under way. The fewer they are, the less their requests overlap and are held back. */
const WIDTHS = [LANES, 4, 2];

let flooding = false;
let flooded: Promise<unknown> | undefined;
let chains = 0;

/** One team, with a chain always under way in each of its threads. It is sent from a process of its own. */
export function begin(url: string, token: string, threads: number): void {
  const send = jsonClient(url, { authorization: `Bearer ${token}` });
  const lane = async (thread: string): Promise<void> => {
    for (; flooding; chains++) {
      const { chain } = await send<{ chain: number }>('POST', '/v1/teams/loud/messages', {
        text: randomText(),
        thread,
      });
      await send('GET', `/v1/teams/loud/chains/${chain}?wait=${WAIT}`);
    }
  };
  flooding = true;
  flooded = Promise.all(Array.from({ length: threads }, (_, at) => lane(`thread-${at}`)));
}

export const count = (): number => chains;

export async function end(): Promise<void> {
  flooding = false;
  await flooded;
}

async function measure(
  kind: StoreKind,
  threads: number,
  seconds: number,
): Promise<Record<'alone' | 'beside' | 'first' | 'flood' | 'unshared', number>> {
  await using database = await newDatabase(kind);
  await using remote = await serve(database.env, ['http']);
  await using loud = freshProcess<typeof Self>(import.meta.url);
  const client = { call: remote.via.http };
  for (const team of ['quiet', 'loud']) await client.call('team.apply', relayTeam(team));
  const quietChain = (thread: string): Promise<number> => timed(() => runChain(client, 'quiet', randomText(), thread));
  const quietP99 = async (thread: string): Promise<number> => {
    const times: number[] = [];
    for (const until = performance.now() + 2000 * seconds; performance.now() < until; await delay(PAUSE))
      times.push(await quietChain(thread));
    return percentile(times, 0.99);
  };
  const floodRate = async (during: () => Promise<unknown>): Promise<number> => {
    const before = await loud.call('count');
    const time = await timed(during);
    return (1000 * ((await loud.call('count')) - before)) / time;
  };

  await quietChain('before');
  await loud.call('begin', remote.url, TOKEN, threads);
  // This warms the server and the flood's sender alike, and the quiet team is silent for long enough to be forgotten.
  await delay(Math.max(PRESENCE, 1000 * (WARM_UP - 1) * seconds));
  const unshared = await floodRate(() => delay(1000 * seconds));
  const first = await quietChain('before');
  let beside = NaN;
  const flood = await floodRate(async () => (beside = await quietP99('during')));
  await loud.call('end');
  await remote.server.call('projected');
  return { alone: await quietP99('after'), beside, first, unshared, flood };
}

export const flood: Section = {
  title: 'A quiet team beside a flooding one',
  async run({ repeats, duration }) {
    const rows = [];
    for (const threads of WIDTHS) {
      const results = await medians(STORE_KINDS, repeats, (kind) => measure(kind, threads, duration));
      for (const [kind, { alone, beside, first, flood, unshared }] of results)
        rows.push([kind, threads, alone, beside, beside / alone, first, flood, unshared]);
    }
    const times = ['p99 alone, ms', 'p99 beside the flood, ms', 'ratio', 'first chain, ms'];
    return table(['store', 'chains at once', ...times, "the flood's chains/s", 'and with no other team'], rows);
  },
};
