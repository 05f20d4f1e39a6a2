import type { Member, Team } from '../team.js';
import { PERIODS, spentIn, type Amount, type Meter, type Moment, type Period } from './meter.js';
import type { Budget } from './settings.js';

/** One line of a team's or a member's budget, and how far it is used. */
export interface Limit {
  key: keyof Budget;
  /** Left out for the team's. */
  agent: string | undefined;
  period: Period;
  unit: keyof Amount;
  most: number;
  spent: number;
  held: number;
}

const LINES = PERIODS.flatMap((period) => [
  { key: `${period}_tokens` as const, period, unit: 'tokens' as const, scale: 1 },
  { key: `${period}_usd` as const, period, unit: 'cost' as const, scale: 1e6 },
]);

function limitsOf(budget: Budget, meter: Meter | undefined, moment: Moment, agent?: string): Limit[] {
  const limits: Limit[] = [];
  for (const { key, period, unit, scale } of LINES) {
    const written = budget[key];
    if (written === undefined) continue;
    const most = Math.min(Math.round(written * scale), Number.MAX_SAFE_INTEGER);
    const spent = spentIn(meter, period, moment)[unit];
    limits.push({ key, agent, period, unit, most, spent, held: meter?.held[unit] ?? 0 });
  }
  return limits;
}

/** The team's limits, and then those of these members. */
export function limitsOn(team: Team, members: Member[], moment: Moment = team): Limit[] {
  const limits = limitsOf(team.settings, team.budget, moment);
  for (const { profile, key, id, name } of members)
    if (profile.budget)
      limits.push(...limitsOf(profile.budget, team.budget.members.get(key), { time: moment.time, born: id }, name));
  return limits;
}

export function hasMoneyBudget(team: Team, member: Member): boolean {
  return limitsOn(team, [member]).some(({ unit }) => unit === 'cost');
}

/** What the budgets leave for one more call of the member. */
export function roomFor(team: Team, member: Member): Amount {
  const room = { tokens: Infinity, cost: Infinity };
  for (const { unit, most, spent, held } of limitsOn(team, [member]))
    room[unit] = Math.max(0, Math.min(room[unit], most - spent - held));
  return room;
}
