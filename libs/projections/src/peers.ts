import type { Seq } from '#lib/rules';
import { nameOf, type Projection } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import type { ModelGroup } from './group.js';
import type { TeamHost } from './history.js';

const taskOf = (exposure: string, task: string): string => nameOf('peer task', exposure, task);

const peerTasks: Projection<TeamEvent> = ({ type, data, seq }, rows) => {
  if (type === 'peer_task.received' || type === 'peer_task.began') rows.index(taskOf(data.exposure, data.task), seq);
};

export const peersModels: ModelGroup = { team: { projections: [peerTasks] } };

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
