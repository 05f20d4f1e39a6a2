import { DAY } from '../roster/limits.js';
import type { Team, TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import { roomFor } from './limits.js';
import { dayOf, type Amount } from './meter.js';
import { tokensWithin, worstCost } from './rates.js';

/**
 * The rules do not hold transcripts, so they cannot know a request's worst case. They reserve this much, which covers
 * most calls; the agent measures the request, and asks for more instead of making a call that it does not cover.
 */
const USUAL_RESERVATION = 64_000;

const FREE: Amount = { tokens: 0, cost: 0 };

export function modelOf({ settings }: Team, { member: { profile }, onFallback }: Turn): string | undefined {
  return (onFallback ? (profile.fallback ?? settings.fallback) : undefined) ?? profile.model ?? settings.model;
}

/** The worst case of the turn's next call. Undefined for a model call that the agent has not measured. */
export function needOf(team: Team, turn: Turn): Amount | undefined {
  const tool = turn.step?.calls[turn.step.next];
  if (tool) {
    const { price = 0, search } = tool.outside ?? {};
    const tokens = search?.tokens ?? 0;
    return { tokens, cost: price + worstCost(search?.rate, tokens) };
  }
  const model = modelOf(team, turn);
  if (turn.member.profile.remote || model === 'scripted') return FREE;
  return turn.needs ? { tokens: turn.needs, cost: worstCost(team.budget.rates.get(model), turn.needs) } : undefined;
}

function covers(room: Amount, need: Amount): boolean {
  return need.tokens <= room.tokens && need.cost <= room.cost;
}

/** What to reserve for the turn's next call, or undefined if that cannot be paid for now. */
export function reservation(team: Team, turn: Turn): Amount | undefined {
  const { loan, rates } = team.budget;
  const room = roomFor(team, turn.member);
  if (loan.prepaid) room.cost = Math.min(room.cost, Math.max(0, loan.allowance - loan.held));
  const need = needOf(team, turn);
  if (need) return covers(room, need) ? need : undefined;
  // With nothing left the agent is still asked: the account's default model may be one that costs nothing.
  const rate = rates.get(modelOf(team, turn));
  const tokens = tokensWithin(rate, Math.min(USUAL_RESERVATION, room.tokens), room.cost);
  return { tokens, cost: worstCost(rate, tokens) };
}

/** What a waiting turn needs of the account's balance, if no budget holds it up as well. */
export function toBorrow(team: Team, turn: Turn): number | undefined {
  const need = team.budget.loan.prepaid ? needOf(team, turn) : undefined;
  return need && covers(roomFor(team, turn.member), need) ? need.cost : undefined;
}

/** Holds a turn until a call gives back what it did not use, the account lends more, or a new day begins. */
export function waitForBudget(d: TeamDecision, turn: Turn): void {
  const midnight = (dayOf(d.now) + 1) * DAY;
  const until = Math.min(midnight, (turn.unpaidSince ?? d.now) + d.state.settings.limits.budget_timeout);
  const borrowing = toBorrow(d.state, turn) === undefined ? undefined : true;
  d.emit('turn.held', { turn: turn.id, reason: 'budget', until, borrowing }, turn.chain.id);
}

export function hasWaitedInVain(d: TeamDecision, turn: Turn): boolean {
  const waited = d.now - (turn.unpaidSince ?? d.now);
  return waited >= d.state.settings.limits.budget_timeout && reservation(d.state, turn) === undefined;
}
