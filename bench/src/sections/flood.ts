import { setTimeout as delay } from 'node:timers/promises';
import { freshProcess } from '../machine/fresh-process.js';
import { jsonClient } from '../machine/http.js';
import { newDatabase, STORE_KINDS, type StoreKind } from '../muster/database.js';
import { relayTeam, runChain, TOKEN, WAIT } from '../muster/relay.js';
import { serve } from '../muster/transports.js';
import { medians, percentile, table, timed, type Section } from '../section.js';
import { LANES, randomText } from '../workload.js';
import type * as Self from './flood.js';

/** Between the quiet team's chains. */
const PAUSE = 10;

let flooding = false;
let flooded: Promise<unknown> | undefined;
let chains = 0;

/** One team, with a chain always under way in each of many threads. It is sent from a process of its own. */
export function begin(url: string, token: string): void {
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
  [flooding, chains] = [true, 0];
  flooded = Promise.all(Array.from({ length: LANES }, (_, at) => lane(`thread-${at}`)));
}

export async function end(): Promise<number> {
  flooding = false;
  await flooded;
  return chains;
}

async function measure(
  kind: StoreKind,
  seconds: number,
): Promise<Record<'alone' | 'beside' | 'flood' | 'unshared', number>> {
  await using database = await newDatabase(kind);
  await using remote = await serve(database.env, ['http']);
  await using loud = freshProcess<typeof Self>(import.meta.url);
  const client = { call: remote.via.http };
  const createTeam = (team: string): Promise<unknown> => client.call('team.apply', relayTeam(team));
  await createTeam('loud');
  // This warms the server and the flood's sender alike, whose compiler would otherwise take the second core.
  await loud.call('begin', remote.url, TOKEN);
  await delay(1000 * seconds);
  const unshared = (await loud.call('end')) / seconds;
  await remote.server.call('projected');
  await createTeam('quiet');

  const quietP99 = async (thread: string): Promise<number> => {
    const times: number[] = [];
    for (const until = performance.now() + 2000 * seconds; performance.now() < until; await delay(PAUSE))
      times.push(await timed(() => runChain(client, 'quiet', randomText(), thread)));
    return percentile(times, 0.99);
  };
  const alone = await quietP99('before');
  await loud.call('begin', remote.url, TOKEN);
  const beside = await quietP99('during');
  return { alone, beside, unshared, flood: (await loud.call('end')) / (2 * seconds) };
}

export const flood: Section = {
  title: 'A quiet team beside a flooding one',
  async run({ repeats, duration }) {
    const results = await medians(STORE_KINDS, repeats, (kind) => measure(kind, duration));
    const rows = results.map(([kind, { alone, beside, flood, unshared }]) => [
      kind,
      alone,
      beside,
      beside / alone,
      flood,
      unshared,
    ]);
    return table(
      ['store', 'p99 alone, ms', 'p99 beside the flood, ms', 'ratio', "the flood's chains/s", 'and with no other team'],
      rows,
    );
  },
};
