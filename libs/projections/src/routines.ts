import type { Store } from '#lib/log';
import type { Seq } from '#lib/rules';
import { nameOf, type Projection } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import { deliveries } from './deliveries.js';
import type { ModelGroup } from './group.js';
import type { TeamHost } from './history.js';

export * from './deliveries.js';

const CREATED = nameOf('routines');
const runsOf = (routine: Seq): string => nameOf('runs', routine);
const isCreation = ({ type, data }: TeamEvent): boolean => type === 'routine.saved' && data.created === true;

const routines: Projection<TeamEvent> = (event, rows) => {
  const { type, data, seq } = event;
  if (type === 'routine.finished' || type === 'routine.skipped') rows.index(runsOf(data.routine), seq);
  else if (isCreation(event)) rows.index(CREATED, seq);
};

export const routinesModels: ModelGroup = { team: { projections: [routines, deliveries], isUrgent: isCreation } };

/** Where a routine's runs ended or were skipped, the latest first. */
export async function findRuns(host: TeamHost, routine: Seq, before: Seq | undefined, limit: number): Promise<Seq[]> {
  return (await host.lookUp(runsOf(routine), { before, limit, latest: true })).reverse();
}

/** The teams that have ever had a routine, by name from `from` on, so that a list need load no other. */
export async function readTeamsWithRoutines(
  store: Store,
  account: string,
  from: string,
  limit: number,
): Promise<string[]> {
  const rows = await store.sql<{ name: string }>`
    SELECT s.name FROM streams s WHERE s.account = ${account} AND s.kind = 'team' AND s.name >= ${from}
      AND EXISTS (SELECT 1 FROM log_index i WHERE i.stream = s.id AND i.name = ${CREATED})
    ORDER BY s.name LIMIT ${limit}`;
  return rows.map(({ name }) => name);
}
