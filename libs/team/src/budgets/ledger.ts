import type { Instant } from '#lib/rules';
import type { Call } from '../calls/events.js';
import { clearDeadline, type Timer } from '../deadlines.js';
import type { Member, Team } from '../team.js';
import type { Turn } from '../turns/events.js';
import { count, dayOf, emptyMeter, spentIn, type Amount, type Meter, type Spending } from './meter.js';
import type { Rate } from './rates.js';

/** What the team has borrowed from its account's balance, in millionths of a dollar. */
export interface Loan extends Timer {
  /** The account has a balance, so every call that costs money is paid from the allowance. */
  prepaid: boolean;
  /** What was lent, and has been neither spent nor returned. */
  allowance: number;
  /** The part of it that is reserved for open calls. */
  held: number;
  /** What was spent since the last statement. */
  unreported: number;
  /** What the account has been asked for and has not lent yet. */
  asked: number;
  /** Until the next grant, whatever comes free goes back at once. */
  recalled: boolean;
  /** The account's whole balance, if it has said that this does not cover what was asked. */
  shortAt: number | undefined;
  borrowedAt: Instant;
}

export interface Ledger extends Meter {
  /** The turn that needs the fewest tokens first. */
  waiting: Turn[];
  /** By the name that calls ask for, as an agent last found it. A model that is not here has no price. */
  rates: Map<string | undefined, Rate>;
  loan: Loan;
  /** By folded name, so that removing a member and adding it again does not renew its day or its month. */
  members: Map<string, Meter>;
}

const NO_LOAN = { allowance: 0, unreported: 0, asked: 0, recalled: false, shortAt: undefined };

export function emptyLedger(): Ledger {
  const loan = { kind: 'statement', deadline: undefined, prepaid: false, held: 0, borrowedAt: 0, ...NO_LOAN };
  return { ...emptyMeter(), waiting: [], rates: new Map(), loan, members: new Map() };
}

export function spentToday({ budget, born }: Team, time: Instant): number {
  return spentIn(budget, 'daily', { time, born }).tokens;
}

export function reservedTokens({ budget }: Team): number {
  return budget.held.tokens;
}

function meterOf({ budget: { members } }: Team, { key }: Member): Meter {
  let meter = members.get(key);
  if (!meter) members.set(key, (meter = emptyMeter()));
  return meter;
}

/** What goes along with an agent that moves. */
export function spendingOf({ budget, time }: Team, { key, id }: Member): Spending {
  const { daily, monthly, total } = budget.members.get(key) ?? emptyMeter();
  return {
    daily: { ...daily },
    monthly: { ...monthly },
    total: { ...total, ...spentIn({ daily, monthly, total }, 'total', { time, born: id }) },
  };
}

/** It takes the place of a namesake's, which is the agent's own if it has been here before. */
export function adoptSpending(team: Team, member: Member, { daily, monthly, total }: Spending): void {
  Object.assign(meterOf(team, member), {
    daily: { ...daily },
    monthly: { ...monthly },
    total: { ...total, period: member.id },
  });
}

/** Once its month is over, nothing counts of what a removed member has spent. */
function forgetDeparted({ budget, members, time }: Team): void {
  for (const [key, meter] of budget.members)
    if (!members.has(key) && spentIn(meter, 'monthly', { time, born: 0 }) !== meter.monthly) budget.members.delete(key);
}

/** Takes a call's reservation, or with -1 gives it back. */
export function hold(team: Team, member: Member, { reserved, cost, prepaid }: Call, sign: 1 | -1): void {
  for (const { held } of [team.budget, meterOf(team, member)]) {
    held.tokens += sign * reserved;
    held.cost += sign * cost;
  }
  if (prepaid) team.budget.loan.held += sign * cost;
}

/** A call that began before the account had a balance is not `prepaid`: nothing was set aside for it. */
export function spend(team: Team, { member, chain }: Turn, amount: Amount, prepaid: boolean | undefined): void {
  if (team.budget.daily.period !== dayOf(team.time)) forgetDeparted(team);
  count(team.budget, amount, team);
  count(meterOf(team, member), amount, { time: team.time, born: member.id });
  chain.usage.cost += amount.cost;
  if (!prepaid) return;
  team.budget.loan.allowance -= amount.cost;
  team.budget.loan.unreported += amount.cost;
}

/** What a fork has copied stays the original's to pay for, and so does the allowance. */
export function forgetSpending(team: Team): void {
  for (const meter of [team.budget, ...team.budget.members.values()])
    Object.assign(meter, emptyMeter(), { held: meter.held });
  clearDeadline(team, team.budget.loan);
  Object.assign(team.budget.loan, NO_LOAN);
}
