import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { freshProcess } from '../machine/fresh-process.js';
import { newDatabase, STORE_KINDS, type StoreKind } from '../muster/database.js';
import { relayTeam, WAIT } from '../muster/relay.js';
import { startSlowProvider } from '../muster/slow-provider.js';
import { IMAGE_FLAGS, serve } from '../muster/transports.js';
import { medians, percentile, table, type Section } from '../section.js';
import { AGENTS, each, randomText } from '../workload.js';
import type * as Self from './streaming.js';

const IN_FLIGHT = [1000, 2000];
const ANSWER = 10_000;
/** The first answers fill the pipeline, and the compiler then needs a while for the code that ends a turn. */
const FROM = 15_000;
/** Long enough for several full collections of garbage, which set the p99. */
const UNTIL = 45_000;

/**
 * What Muster adds to a turn: from the last byte of the team's answer before, until the next request has arrived. For a
 * chain's first turn, that takes in the end of the chain before and the message.
 */
export async function measure(kind: StoreKind, teams: number): Promise<Record<'inFlight' | 'p50' | 'p99', number>> {
  const since = new Map<string, number>();
  const beats = new Map<string, number>();
  const added: number[] = [];
  const open: number[] = [];
  let [start, asked, answered] = [Infinity, 0, 0];
  using provider = await startSlowProvider({
    asked(team) {
      const [began, now] = [since.get(team) ?? NaN, performance.now()];
      asked++;
      if (began >= start + FROM && began <= start + UNTIL) {
        added.push(now - began);
        open.push(asked - answered);
      }
      // Each team keeps to its own beat. Otherwise any pause would leave the turns behind it in a bunch for good.
      const beat = (beats.get(team) ?? NaN) + ANSWER;
      beats.set(team, beat);
      return beat - now;
    },
    answered(team) {
      answered++;
      since.set(team, performance.now());
    },
  });
  await using database = await newDatabase(kind);
  const settings = { MUSTER_COMPATIBLE_URL: provider.url, MUSTER_COMPATIBLE_CONCURRENCY: String(2 * teams) };
  await using remote = await serve({ ...database.env, ...settings }, ['http']);
  const call = remote.via.http;
  await each(teams, (at) => call('team.apply', { ...relayTeam(`team-${at}`), model: 'compatible/slow' }));

  /** A team always has one turn in flight. Its first chain joins the relay part way, so that all ages are mixed. */
  const work = async (at: number): Promise<void> => {
    const team = `team-${at}`;
    beats.set(team, start + (at * ANSWER) / teams);
    await delay((at * ANSWER) / teams);
    since.set(team, performance.now());
    for (let first = at % AGENTS.length; performance.now() < start + UNTIL; first = 0) {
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
    const rows = [];
    for (const teams of IN_FLIGHT) {
      // One run has thousands of samples, so it is not repeated.
      const results = await medians(STORE_KINDS, 1, async (kind) => {
        // The provider's own pauses would count as Muster's, so it has room to do without a full collection.
        const flags = [...IMAGE_FLAGS, '--initial-old-space-size=1024'];
        await using run = freshProcess<typeof Self>(import.meta.url, { flags });
        return await run.call('measure', kind, Math.ceil(teams * Math.min(scale, 1)));
      });
      rows.push(...results.map(([kind, { inFlight, p50, p99 }]) => [kind, inFlight, p50, p99]));
    }
    return table(['store', 'turns in flight', 'added p50, ms', 'added p99, ms'], rows);
  },
};
