import type { ReadTable } from '#lib/log';
import type { Seq } from '#lib/rules';
import { nameOf, type Projection } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import type { TeamHost } from './history.js';

export const STATE_VERSIONS: ReadTable = { name: 'state_versions', key: ['name', 'seq'], set: ['version'] };

/** A row points at the event that holds the value, so a value is stored once. */
export const stateVersions: Projection<TeamEvent> = (event, rows) => {
  if (event.type !== 'state.written' && event.type !== 'state.deleted') return;
  const { key, thread = null, version } = event.data;
  rows.put(STATE_VERSIONS, { name: nameOf(thread, key), seq: event.seq, version });
};

/** The writes and deletes of a key, oldest first. */
export async function readVersions(
  host: TeamHost,
  { key, thread }: { key: string; thread?: string },
  after: Seq,
  limit: number,
): Promise<TeamEvent<'state.written' | 'state.deleted'>[]> {
  await host.projected();
  const rows = await host.facilities.store.sql<{ seq: Seq }>`
    SELECT seq FROM state_versions
    WHERE stream = ${host.stream.id} AND name = ${nameOf(thread ?? null, key)} AND seq > ${Math.max(after, host.state.born)}
    ORDER BY seq LIMIT ${limit}`;
  return (await host.journal.at(rows.map((row) => row.seq))) as TeamEvent<'state.written' | 'state.deleted'>[];
}
