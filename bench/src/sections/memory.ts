import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { newDatabase, STORE_KINDS, type StoreKind } from '../muster/database.js';
import { relayTeam, runChain } from '../muster/relay.js';
import { startSlowProvider } from '../muster/slow-provider.js';
import { serve } from '../muster/transports.js';
import { medians, table, type Section } from '../section.js';
import { AGENTS, LANES, requireTurns } from '../workload.js';

const IDLE_AGENTS = 100_000;
const MEMBERS = 10;
const BUSY_AGENTS = 1000;
const ANSWER = 5000;

function pss(pid: number | undefined): number {
  return Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]) / 1024;
}

/** One server makes all of the teams, and is not restarted, so whatever that leaves behind is counted. */
async function measure(kind: StoreKind, scale: number): Promise<Record<'fresh' | 'busy', number>> {
  using provider = await startSlowProvider(ANSWER, { asked: () => undefined, answered: () => undefined });
  await using database = await newDatabase(kind);
  const settings = { MUSTER_COMPATIBLE_URL: provider.url, MUSTER_COMPATIBLE_CONCURRENCY: String(BUSY_AGENTS) };
  await using remote = await serve({ ...database.env, ...settings }, ['http']);
  const [client, { pid }] = [{ call: remote.via.http }, remote.server.child];
  const fresh = pss(pid);

  let left = Math.ceil((IDLE_AGENTS * scale) / MEMBERS);
  const make = async (): Promise<void> => {
    while (left > 0) await client.call('team.apply', relayTeam(`idle-${left--}`, MEMBERS));
  };
  await Promise.all(Array.from({ length: LANES }, make));

  const teams = Array.from({ length: Math.ceil(BUSY_AGENTS * Math.min(scale, 1)) }, (_, at) => `busy-${at}`);
  const work = Promise.all(
    teams.map(async (team, at) => {
      await delay((at * ANSWER) / teams.length);
      await client.call('team.apply', { ...relayTeam(team), model: 'compatible/slow' });
      await runChain(client, team);
    }),
  );
  let busy = 0;
  for (let waited = 0; waited < ANSWER * AGENTS.length; waited += 250) {
    await delay(250);
    busy = Math.max(busy, pss(pid));
  }
  await work;
  requireTurns(await remote.server.call('turns'), teams.length);
  return { fresh, busy };
}

export const memory: Section = {
  title: 'Memory',
  async run({ scale }) {
    const results = await medians(STORE_KINDS, 1, (kind) => measure(kind, scale));
    const rows = results.map(([kind, { fresh, busy }]) => [kind, fresh, busy]);
    return table(['store', 'just started, MB', 'peak with 100,000 idle agents and 1,000 busy, MB'], rows);
  },
};
