import type { StoreLocation } from '../../../dist/libs/log/src/index.js';
import { freshProcess } from '../machine/fresh-process.js';
import { randomText, requireTurns } from '../workload.js';
import type * as Self from './long-team.js';
import { caughtUp, openMuster, storedTurns } from './node.js';
import { relayTeam, runChain } from './relay.js';

export const LONG_TEAM = 'long';

/** Several threads share commits, which makes the history quicker to write. */
const THREADS = ['main', 'second', 'third', 'fourth'];

export async function writeHistory(store: StoreLocation, events: number): Promise<number> {
  const muster = await openMuster(store);
  await muster.call('team.apply', relayTeam(LONG_TEAM));
  let chains = 0;
  let latest = 0;
  const fill = async (thread: string): Promise<void> => {
    // A chain's ID is the position of its first event.
    for (; latest < events; chains++) {
      const { id } = await runChain(muster, LONG_TEAM, randomText(), thread);
      latest = Math.max(latest, id);
    }
  };
  await Promise.all(THREADS.map(fill));
  await caughtUp(muster);
  requireTurns(await storedTurns(muster), chains);
  const [head] = await muster.parts.store.sql<{ seq: number }>`SELECT max(last_seq) AS seq FROM commits`;
  return Number(head?.seq);
}

/**
 * Runs the relay in `LONG_TEAM` until its log has at least `events` events, and gives their number. The process that
 * wrote them ends without closing Muster, as in a crash, so the last snapshot is not a fresh one.
 */
export async function buildLongTeam(store: StoreLocation, events: number): Promise<number> {
  await using writer = freshProcess<typeof Self>(import.meta.url);
  return await writer.call('writeHistory', store, events);
}
