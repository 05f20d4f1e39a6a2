import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { newDatabase, STORE_KINDS, type StoreKind } from '../muster/database.js';
import { relayTeam, WAIT } from '../muster/relay.js';
import { startSlowProvider } from '../muster/slow-provider.js';
import { serve } from '../muster/transports.js';
import { medians, percentile, table, type Section } from '../section.js';
import { AGENTS, each, randomText } from '../workload.js';

const IN_FLIGHT = 2000;
const ANSWER = 10_000;
/** The first answers fill the pipeline, and the compiler then needs a while for the code that ends a turn. */
const FROM = 15_000;
const UNTIL = 30_000;

/** What Muster adds to a turn: from the message, or the last byte of the answer before, until its request has arrived. */
async function measure(kind: StoreKind, scale: number): Promise<Record<'inFlight' | 'p50' | 'p99', number>> {
  const since = new Map<string, number>();
  const added: number[] = [];
  const open: number[] = [];
  let [start, asked, answered] = [Infinity, 0, 0];
  using provider = await startSlowProvider(ANSWER, {
    asked(team) {
      const began = since.get(team) ?? NaN;
      asked++;
      if (began < start + FROM || began > start + UNTIL) return;
      added.push(performance.now() - began);
      open.push(asked - answered);
    },
    answered(team) {
      answered++;
      since.set(team, performance.now());
    },
  });
  await using database = await newDatabase(kind);
  const settings = { MUSTER_COMPATIBLE_URL: provider.url, MUSTER_COMPATIBLE_CONCURRENCY: String(2 * IN_FLIGHT) };
  await using remote = await serve({ ...database.env, ...settings }, ['http']);
  const call = remote.via.http;
  const teams = Math.ceil(IN_FLIGHT * scale);
  await each(teams, (at) => call('team.apply', { ...relayTeam(`team-${at}`), model: 'compatible/slow' }));

  /** A team always has one turn in flight. Its first chain joins the relay part way, so that all ages are mixed. */
  const work = async (at: number): Promise<void> => {
    const team = `team-${at}`;
    await delay((at * ANSWER) / teams);
    for (let first = at % AGENTS.length; performance.now() < start + UNTIL; first = 0) {
      since.set(team, performance.now());
      const { chain } = await call('message.post', { team, text: `@${AGENTS[first]} ${randomText()}` });
      const { status, usage } = await call('chain.get', { team, chain, wait: WAIT });
      assert.deepEqual([status, usage.turns], ['settled', AGENTS.length - first]);
    }
  };
  start = performance.now();
  const hurried = delay(UNTIL + 1000).then(() => provider.hurry());
  await Promise.all([hurried, ...Array.from({ length: teams }, (_, at) => work(at))]);
  assert.equal(await remote.server.call('turns'), asked, 'Each call should be one turn in the log.');
  return { inFlight: percentile(open, 0.5), p50: percentile(added, 0.5), p99: percentile(added, 0.99) };
}

export const streaming: Section = {
  title: 'A provider that streams for 10 s',
  async run({ scale }) {
    // One run has thousands of samples, so it is not repeated.
    const results = await medians(STORE_KINDS, 1, (kind) => measure(kind, Math.min(scale, 1)));
    const rows = results.map(([kind, { inFlight, p50, p99 }]) => [kind, inFlight, p50, p99]);
    return table(['store', 'turns in flight', 'added p50, ms', 'added p99, ms'], rows);
  },
};
