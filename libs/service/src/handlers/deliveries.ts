import type { deliveryOperations, DeliveryView } from '#lib/api';
import { findDeliveries, readDeliveryEnd } from '#lib/projections';
import { iso, Refusal, type Seq } from '#lib/rules';
import type { TeamEvent } from '#lib/team';
import type { Handlers, TeamContext } from './context.js';
import { eventPage, numberAfter } from './paging.js';

type Queued = TeamEvent<'delivery.queued'>;

async function deliveryView(team: TeamContext, { seq: id, chain, time, data }: Queued): Promise<DeliveryView> {
  const sent = { id, chain: chain ?? 0, from: data.from, to: data.to, text: data.text, time: iso(time) };
  const waits = await team.read(({ deliveries }) => {
    const open = deliveries.open.get(id);
    return open && (open.route.deferred.has(open) ? 'deferred' : 'queued');
  });
  const ended = waits ? undefined : await readDeliveryEnd(team.host, id);
  if (!ended) return { ...sent, status: waits ?? 'cancelled' };
  const { status, reason, reply } = ended.data;
  const [message] = (await team.host.journal.at(reply ? [reply] : [])) as TeamEvent<'message.posted'>[];
  return { ...sent, status, reason, reply: message?.data.text };
}

export const deliveryHandlers: Handlers<typeof deliveryOperations> = {
  async 'delivery.list'(request, team) {
    const before = numberAfter(request.after);
    const open = await team.read(({ deliveries }) => [...deliveries.open.keys()].reverse());
    const find = async (limit: number): Promise<Seq[]> =>
      request.open
        ? open.filter((id) => id < (before ?? Infinity)).slice(0, limit)
        : findDeliveries(team.host, before, limit);
    const { items, next } = await eventPage(request, team.host, find, (event: Queued) => event);
    return { items: await Promise.all(items.map((event) => deliveryView(team, event))), next };
  },

  async 'delivery.get'({ delivery: id }, team) {
    const { name, isLogged } = await team.read(({ settings, born, seq }) => ({
      ...settings,
      isLogged: id > born && id <= seq,
    }));
    const [event] = await team.host.journal.at(isLogged ? [id] : []);
    if (event?.type !== 'delivery.queued') throw new Refusal('not_found', `No delivery ${id} in ${name}.`);
    return deliveryView(team, event);
  },
};
