import { setTimeout as delay } from 'node:timers/promises';
import { newDatabase, STORE_KINDS, type StoreKind } from '../muster/database.js';
import { relayTeam, runChain } from '../muster/relay.js';
import { startSlowProvider } from '../muster/slow-provider.js';
import { serve } from '../muster/transports.js';
import { medians, percentile, table, type Section } from '../section.js';
import { AGENTS, requireTurns } from '../workload.js';

const IN_FLIGHT = 2000;
const ANSWER = 10_000;
const CHAIN = ANSWER * AGENTS.length;
/** The first chains fill the pipeline, and only what ends while it is full is counted. */
const COUNTED = 15_000;

/** What Muster adds to a turn: from the message, or the last byte of the answer before, until its request has arrived. */
async function measure(kind: StoreKind, scale: number): Promise<Record<'inFlight' | 'p50' | 'p99', number>> {
  const since = new Map<string, number>();
  const added: number[] = [];
  const open: number[] = [];
  let [start, inFlight] = [Infinity, 0];
  using provider = await startSlowProvider(ANSWER, {
    asked(team) {
      const now = performance.now();
      inFlight++;
      if (now < start + CHAIN || now > start + CHAIN + COUNTED) return;
      added.push(now - (since.get(team) ?? NaN));
      open.push(inFlight);
    },
    answered(team) {
      inFlight--;
      since.set(team, performance.now());
    },
  });
  await using database = await newDatabase(kind);
  const settings = { MUSTER_COMPATIBLE_URL: provider.url, MUSTER_COMPATIBLE_CONCURRENCY: String(2 * IN_FLIGHT) };
  await using remote = await serve({ ...database.env, ...settings }, ['http']);
  const client = { call: remote.via.http };

  const gap = CHAIN / (IN_FLIGHT * scale);
  const teams = Array.from({ length: Math.ceil((CHAIN + COUNTED) / gap) }, (_, at) => `team-${at}`);
  for (const team of teams) await client.call('team.apply', { ...relayTeam(team), model: 'compatible/slow' });
  start = performance.now();
  await Promise.all(
    teams.map(async (team, at) => {
      await delay(at * gap);
      since.set(team, performance.now());
      await runChain(client, team);
    }),
  );
  requireTurns(await remote.server.call('turns'), teams.length);
  return { inFlight: percentile(open, 0.5), p50: percentile(added, 0.5), p99: percentile(added, 0.99) };
}

export const streaming: Section = {
  title: 'A provider that streams for 10 s',
  async run({ scale }) {
    // One run takes over a minute and has thousands of samples, so it is not repeated.
    const results = await medians(STORE_KINDS, 1, (kind) => measure(kind, Math.min(scale, 1)));
    const rows = results.map(([kind, { inFlight, p50, p99 }]) => [kind, inFlight, p50, p99]);
    return table(['store', 'turns in flight', 'added p50, ms', 'added p99, ms'], rows);
  },
};
