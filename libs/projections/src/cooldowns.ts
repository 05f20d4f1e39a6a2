import type { ReadTable } from '#lib/log';
import type { Instant, Seq } from '#lib/rules';
import { nameOf, type Projection } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import type { TeamHost } from './history.js';

export const COOLDOWNS: ReadTable = { name: 'cooldowns', key: ['name'], set: ['seq', 'ends_at'] };

export interface CooldownRow {
  from: string;
  to: string;
  thread: string;
  until: Instant;
  /** The event that began it. */
  seq: Seq;
}

export const cooldowns: Projection<TeamEvent> = (event, rows) => {
  const begins =
    event.type === 'cooldown.ended' || (event.type === 'mention.recorded' && event.data.outcome === 'woken');
  if (!begins || event.data.until === undefined) return;
  const { from, to, thread, until } = event.data;
  rows.put(COOLDOWNS, { name: nameOf(from, to, thread), seq: event.seq, ends_at: until });
};

/** The cooldowns that have not ended at `now`, in the order in which they began. */
export async function readCooldowns(host: TeamHost, now: Instant, after: Seq, limit: number): Promise<CooldownRow[]> {
  await host.projected();
  const rows = await host.facilities.store.sql<{ name: string; seq: Seq; ends_at: Instant }>`
    SELECT name, seq, ends_at FROM cooldowns
    WHERE stream = ${host.stream.id} AND ends_at > ${now} AND seq > ${Math.max(after, host.state.born)} ORDER BY seq LIMIT ${limit}`;
  return rows.map(({ name, seq, ends_at }) => {
    const [from, to, thread] = JSON.parse(name) as [string, string, string];
    return { from, to, thread, until: ends_at, seq };
  });
}
