import type { Seq } from '#lib/rules';
import { indexTable, nameOf, type Projection, type Range } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import type { TeamHost } from './history.js';

export const STATE_VERSIONS = indexTable('state_versions');

/** It points at the events that hold a key's versions, so a value is stored once. */
export const stateVersions: Projection<TeamEvent> = ({ type, data, seq }, rows) => {
  if (type === 'state.written' || type === 'state.deleted')
    rows.index(nameOf(data.thread ?? null, data.key), seq, STATE_VERSIONS);
};

/** Where the writes and deletes of a key are in the log, oldest first. */
export function findVersions(
  host: TeamHost,
  { key, thread }: { key: string; thread?: string },
  range: Range,
): Promise<Seq[]> {
  const after = Math.max(range.after ?? 0, host.state.born);
  return host.lookUp(nameOf(thread ?? null, key), { ...range, after }, STATE_VERSIONS);
}
