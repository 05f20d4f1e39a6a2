import { known, Refusal, type Seq } from '#lib/rules';
import { turnLimitOf } from '../chains/events.js';
import { postNotice } from '../chat/notices.js';
import { requireFit } from '../chat/posting.js';
import { HOUR } from '../roster/limits.js';
import { edgeLabel, requireMember } from '../roster/members.js';
import type { Team, TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import { isLocal, readAddress, writeAddress, type BotAddress } from './addresses.js';
import { routeKey, type Delivery, type DeliveryEvents, type Route } from './events.js';
import * as instructions from './instructions.js';
import type { TurnReport } from './summons/events.js';
import { summon, withdraw } from './summons/summons.js';
import { unavailability } from './summons/visits.js';

export const MESSAGE_AGENT = 'message_agent';

/** Queues a delivery, or gives the open one that says the same. */
export function send(
  d: TeamDecision,
  turn: Turn,
  address: BotAddress,
  text: string,
): { delivery: Delivery; isNew: boolean } {
  const team = d.state;
  const { member, chain, depth } = turn;
  const { limits } = team.settings;
  requireFit(team, text);
  const to = isLocal(address) ? requireColleague(team, turn, address.name) : writeAddress(address);
  const route = team.deliveries.routes.get(routeKey(member, to));
  // In another thread the first one's reply would never be seen.
  const twin = [...(route?.open ?? [])].find((open) => open.text === text && open.chain.thread === chain.thread);
  if (twin) return { delivery: twin, isNew: false };
  if (depth >= limits.depth)
    throw notSent(`Hand-offs go ${limits.depth} agents deep, and you are the last. Answer whoever asked you.`);
  const turns = loanFor(team, turn, address);

  const deferred = (route && (d.now < route.until || route.deferred.size > 0)) || undefined;
  const until = route && deferred ? route.until : d.now + limits.cooldown;
  const id = d.emit('delivery.queued', { from: member.name, to, text, depth, turns, until, deferred }, chain.id);
  const delivery = known(team.deliveries.open.get(id), 'delivery');
  if (!deferred) dispatch(d, delivery);
  return { delivery, isNew: true };
}

function notSent(why: string): Refusal {
  return new Refusal('invalid', `Nothing was sent. ${why}`);
}

function requireColleague(team: Team, { member }: Turn, name: string): string {
  const colleague = requireMember(team, name);
  if (colleague === member) throw notSent('That is your own address.');
  if (edgeLabel(team, member, colleague) === undefined)
    throw notSent(`You have no edge to ${colleague.name}. If it asked you something, your closing text is the answer.`);
  const obstacle = unavailability(team, colleague, 'delivery');
  if (obstacle) throw notSent(obstacle);
  return colleague.name;
}

/** A share of the chain's spare turns that leaves some for the reply and for the sender's other messages. */
function loanFor(team: Team, { chain, depth, step }: Turn, { peer }: BotAddress): number {
  const spare = turnLimitOf(team, chain) - chain.counted;
  const advice = chain.holds.size > 0 ? 'Send it when a reply has woken you.' : 'Finish with what you have.';
  if (spare < 1) throw notSent(`This chain has no turns left to lend. ${advice}`);
  const handOffs = peer ? 0 : team.settings.limits.depth - depth - 1;
  if (handOffs === 0) return 1;
  const sending = step?.calls.slice(step.next).filter(({ name }) => name === MESSAGE_AGENT).length ?? 1;
  const share = Math.floor(spare / (sending + 2)) - 1;
  // Each further hand-off takes a turn there and a turn back.
  const toFullDepth = Math.min(1 + 2 * handOffs, Math.floor(spare / sending) - 1);
  return Math.max(1, share, toFullDepth);
}

function dispatch(d: TeamDecision, { id, route, chain, text, depth, turns }: Delivery): void {
  const { name, limits } = d.state.settings;
  d.because(id, () =>
    summon(d, chain, {
      owner: id,
      to: readAddress(route.to, name),
      // Long enough for the recipient to wait for one approval.
      patience: limits.approval_timeout + HOUR,
      conversation: `${route.from.id}/${chain.thread}`,
      reason: 'delivery',
      messages: [{ author: route.from.name, text }],
      instruction: instructions.ARRIVED,
      depth: depth + 1,
      turns,
    }),
  );
}

export function endCooldown(d: TeamDecision, route: Route): void {
  const deferred = [...route.deferred];
  const { id, chain } = known(deferred[0], 'delivery');
  d.accept(chain.id, id);
  const until = d.now + d.state.settings.limits.cooldown;
  const released = { from: route.from.name, to: route.to, deliveries: deferred.map((one) => one.id), until };
  d.emit('deliveries.released', released, chain.id);
  for (const delivery of deferred) dispatch(d, delivery);
}

type Ending = Pick<DeliveryEvents['delivery.ended'], 'status' | 'turns' | 'reply' | 'reason'>;

function end(d: TeamDecision, { id, route, chain }: Delivery, ending: Ending): Seq {
  return d.emit('delivery.ended', { delivery: id, from: route.from.name, to: route.to, ...ending }, chain.id);
}

/** Wakes the sender with the reply or the failure. Silence is only noted. */
export function conclude(d: TeamDecision, delivery: Delivery, report: TurnReport): void {
  const { id, route, chain, depth } = delivery;
  const { status, turns } = report;
  if (report.status === 'silent' || !d.state.chains.has(chain.id)) return void end(d, delivery, { status, turns });
  const wake = { agent: route.from.name, depth, from: route.to };
  if (report.status === 'failed') {
    const { reason: text } = report;
    const ended = end(d, delivery, { status, turns, reason: text });
    postNotice(d, chain, `The message from ${route.from.name} to ${route.to} failed. ${text}`, ended);
    const instruction = instructions.failed(id, route.to, text);
    d.emit('wake.queued', { ...wake, reason: 'delivery_failed', text, instruction }, chain.id, ended);
    return;
  }
  const { text, scripted } = report;
  const reply = d.emit('message.posted', { author: route.to, text, thread: chain.thread, scripted }, chain.id);
  const ended = end(d, delivery, { status, turns, reply });
  const instruction = instructions.replied(id, route.to);
  d.emit('wake.queued', { ...wake, reason: 'delivery_answer', messages: [reply], instruction }, chain.id, ended);
}

/** Stops the deliveries and their branches. Their senders are not woken. */
export function cancelWhere(d: TeamDecision, reason: string, applies: (delivery: Delivery) => boolean): void {
  for (const delivery of [...d.state.deliveries.open.values()].filter(applies)) {
    const turns = delivery.route.deferred.has(delivery) ? 0 : delivery.turns;
    withdraw(d, delivery.id, reason);
    end(d, delivery, { status: 'cancelled', turns, reason });
  }
}
