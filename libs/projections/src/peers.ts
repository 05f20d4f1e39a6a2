import type { Store } from '#lib/log';
import type { Seq } from '#lib/rules';
import { nameOf, type Projection } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import type { ModelGroup } from './group.js';
import type { TeamHost } from './history.js';

const EXPOSED = nameOf('exposures');
const taskOf = (exposure: string, task: string): string => nameOf('peer task', exposure, task);

const peers: Projection<TeamEvent> = ({ type, data, seq }, rows) => {
  if (type === 'peer_task.received' || type === 'peer_task.began') rows.index(taskOf(data.exposure, data.task), seq);
  else if (type === 'exposure.created') rows.index(EXPOSED, seq);
};

export const peersModels: ModelGroup = {
  team: { projections: [peers], isUrgent: ({ type }) => type === 'exposure.created' },
};

/** The teams that have ever had an exposure, by name, so that a list of exposures need load no other. */
export function readExposedTeams(
  store: Store,
  account: string,
  after: string,
  limit: number,
): Promise<{ id: string; name: string }[]> {
  return store.sql`
    SELECT s.id, s.name FROM streams s WHERE s.account = ${account} AND s.kind = 'team' AND s.name > ${after}
      AND (SELECT 1 FROM log_index i WHERE i.stream = s.id AND i.name = ${EXPOSED} LIMIT 1) = 1
    ORDER BY s.name LIMIT ${limit}`;
}

export interface PeerTask {
  task: string;
  context: string;
  text: string;
  chain: Seq;
}

/** A task is found only through its own exposure, so one peer cannot see another's. */
export async function readPeerTask(host: TeamHost, exposure: string, task: string): Promise<PeerTask | undefined> {
  const [received, began] = await host.journal.at(await host.lookUp(taskOf(exposure, task)));
  if (received?.type !== 'peer_task.received' || !began?.chain) return undefined;
  return { task, context: received.data.context, text: received.data.text, chain: began.chain };
}
