import type { Seq } from '#lib/rules';
import { nameOf, type Projection } from '#lib/runtime';
import type { TeamEvent } from '#lib/team';
import type { ModelGroup } from './group.js';
import type { TeamHost } from './history.js';

const SENT = nameOf('deliveries');
const endOf = (delivery: Seq): string => nameOf('delivery', delivery);

const deliveries: Projection<TeamEvent> = ({ type, data, seq }, rows) => {
  if (type === 'delivery.queued') rows.index(SENT, seq);
  if (type === 'delivery.ended') rows.index(endOf(data.delivery), seq);
};

export const deliveriesModels: ModelGroup = { team: { projections: [deliveries] } };

/** The team's deliveries, the latest first. */
export async function findDeliveries(host: TeamHost, before: Seq | undefined, limit: number): Promise<Seq[]> {
  return (await host.lookUp(SENT, { after: host.state.born, before, limit, latest: true })).reverse();
}

export async function readDeliveryEnd(host: TeamHost, id: Seq): Promise<TeamEvent<'delivery.ended'> | undefined> {
  const [ended] = await host.journal.at(await host.lookUp(endOf(id)));
  return ended as TeamEvent<'delivery.ended'> | undefined;
}
