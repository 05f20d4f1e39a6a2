import { known, type Evolvers, type Instant, type Seq } from '#lib/rules';
import { chainOf, noteStop, type Chain } from '../chains/events.js';
import { clearDeadline, setDeadline, type Timer } from '../deadlines.js';
import { memberOf } from '../roster/members.js';
import { fold } from '../roster/names.js';
import type { Member, Team } from '../team.js';
import { evolveSummons, type SummonsEvents, type SummonsLetter, type SummonsState } from './summons/events.js';

export const DELIVERY_ENDINGS = ['answered', 'silent', 'failed', 'cancelled'] as const;

/** A message that a member has sent with `message_agent`, until its reply or failure is back. */
export interface Delivery {
  id: Seq;
  route: Route;
  chain: Chain;
  text: string;
  /** The sender's, at which the reply wakes it. */
  depth: number;
  /** Borrowed from the chain. */
  turns: number;
}

/** One sender and one recipient, whatever the thread: they meet in one Bot Chat, and order is promised there. */
export interface Route extends Timer {
  kind: 'delivery_cooldown';
  from: Member;
  to: string;
  /** The end of the cooldown. */
  until: Instant;
  open: Set<Delivery>;
  deferred: Set<Delivery>;
}

export interface DeliveryState extends SummonsState {
  open: Map<Seq, Delivery>;
  /** The one that was used longest ago first. */
  routes: Map<string, Route>;
}

export function emptyDeliveryState(): DeliveryState {
  return { open: new Map(), routes: new Map(), summonses: new Map(), visits: new Map() };
}

export type DeliveryLetter = SummonsLetter;

export type DeliveryInputs = Record<never, never>;

export interface DeliveryEvents extends SummonsEvents {
  /** `until` is the end of the cooldown that it starts or, if it is `deferred`, waits for. */
  'delivery.queued': {
    from: string;
    to: string;
    text: string;
    depth: number;
    turns: number;
    until: Instant;
    deferred?: true;
  };
  /** The deferred deliveries of a route go out, which starts its next cooldown. */
  'deliveries.released': { from: string; to: string; deliveries: Seq[]; until: Instant };
  /** `turns` were taken, and the rest go back to the chain. `reply` is a message. */
  'delivery.ended': {
    delivery: Seq;
    from: string;
    to: string;
    status: (typeof DELIVERY_ENDINGS)[number];
    turns: number;
    reply?: Seq;
    reason?: string;
  };
}

export function routeKey(from: Member, to: string): string {
  return `${from.id} ${fold(to)}`;
}

function useRoute({ deliveries: { routes }, time }: Team, from: Member, to: string, until: Instant): Route {
  const key = routeKey(from, to);
  const route = routes.get(key) ?? {
    ...({ kind: 'delivery_cooldown', from, to, until, deadline: undefined } as const),
    open: new Set<Delivery>(),
    deferred: new Set<Delivery>(),
  };
  routes.delete(key);
  for (const [oldKey, old] of routes) {
    if (old.until > time || old.open.size > 0) break;
    routes.delete(oldKey);
  }
  route.until = until;
  routes.set(key, route);
  return route;
}

export const evolveDeliveries: Evolvers<Team, DeliveryEvents> = {
  ...evolveSummons,
  'delivery.queued'(team, { from, to, text, depth, turns, until, deferred }, event) {
    const [id, chain, member] = [event.seq, chainOf(team, event), memberOf(team, from)];
    const route = useRoute(team, member, to, until);
    const delivery = { id, route, chain, text, depth, turns };
    team.deliveries.open.set(id, delivery);
    route.open.add(delivery);
    chain.counted += turns;
    chain.holds.set(id, { what: `the delivery to ${to}`, member });
    if (!deferred) return;
    route.deferred.add(delivery);
    if (!route.deadline) setDeadline(team, route, { at: until, id, timer: route });
  },
  'deliveries.released'(team, { from, to, until }) {
    const route = useRoute(team, memberOf(team, from), to, until);
    route.deferred.clear();
    clearDeadline(team, route);
  },
  'delivery.ended'(team, { delivery: id, status, turns, reason }) {
    const delivery = known(team.deliveries.open.get(id), 'delivery');
    const { route, chain } = delivery;
    team.deliveries.open.delete(id);
    route.open.delete(delivery);
    route.deferred.delete(delivery);
    if (route.deferred.size === 0) clearDeadline(team, route);
    chain.counted -= delivery.turns - turns;
    chain.holds.delete(id);
    if (status === 'cancelled') noteStop(chain, route.from, reason);
  },
};
