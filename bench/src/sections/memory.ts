import { readFileSync } from 'node:fs';
import type { Posted } from '../../../dist/libs/api/src/index.js';
import { newDatabase, STORE_KINDS, type StoreKind } from '../muster/database.js';
import { chainEnd, relayTeam } from '../muster/relay.js';
import { startSlowProvider } from '../muster/slow-provider.js';
import { serve } from '../muster/transports.js';
import { figure, medians, table, type Section } from '../section.js';
import { each, randomText, requireTurns } from '../workload.js';

const IDLE_AGENTS = 100_000;
const MEMBERS = 10;
const BUSY_AGENTS = 1000;
const ANSWER = 5000;

function pss(pid: number | undefined): number {
  return Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]) / 1024;
}

/** One server makes all of the teams, and is not restarted, so whatever that leaves behind is counted. */
async function measure(kind: StoreKind, scale: number): Promise<Record<'fresh' | 'peak' | 'busy', number>> {
  let [calls, busy] = [0, 0];
  using provider = await startSlowProvider({
    asked() {
      busy = Math.max(busy, ++calls);
      return ANSWER;
    },
    answered: () => calls--,
  });
  await using database = await newDatabase(kind);
  const settings = { MUSTER_COMPATIBLE_URL: provider.url, MUSTER_COMPATIBLE_CONCURRENCY: String(BUSY_AGENTS) };
  await using remote = await serve({ ...database.env, ...settings }, ['http']);
  const [client, { pid }] = [{ call: remote.via.http }, remote.server.child];
  const fresh = pss(pid);
  let peak = 0;
  const timer = setInterval(() => (peak = Math.max(peak, pss(pid))), 250);
  using sampling = { [Symbol.dispose]: () => clearInterval(timer) };
  await each(Math.ceil((IDLE_AGENTS * scale) / MEMBERS), (at) =>
    client.call('team.apply', relayTeam(`idle-${at}`, MEMBERS)),
  );

  const teams = Math.ceil(BUSY_AGENTS * Math.min(scale, 1));
  await each(teams, (at) => client.call('team.apply', { ...relayTeam(`busy-${at}`), model: 'compatible/slow' }));
  // With a connection for each team, a server that is short of CPU could not accept them in time.
  const posts: Posted[] = [];
  await each(teams, async (at) => {
    posts[at] = await client.call('message.post', { team: `busy-${at}`, text: randomText() });
  });
  for (const [at, posted] of posts.entries()) await chainEnd(client, `busy-${at}`, posted);
  sampling[Symbol.dispose]();
  requireTurns(await remote.server.call('turns'), posts.length);
  return { fresh, peak, busy };
}

export const memory: Section = {
  title: 'Memory',
  async run({ scale }) {
    const results = await medians(STORE_KINDS, 1, (kind) => measure(kind, scale));
    const rows = results.map(([kind, { fresh, peak, busy }]) => [kind, fresh, peak, busy]);
    const idle = figure(IDLE_AGENTS * scale);
    return table(['store', 'just started, MB', `peak with ${idle} idle agents, MB`, 'model calls at once'], rows);
  },
};
