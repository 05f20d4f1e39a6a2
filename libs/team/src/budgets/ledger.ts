import type { Instant } from '#lib/rules';
import { DAY } from '../roster/limits.js';
import type { Team } from '../team.js';
import type { Turn } from '../turns/events.js';

export interface Ledger {
  day: number;
  spent: number;
  reserved: number;
  /** The turn that needs the fewest tokens first. */
  waiting: Turn[];
}

export function emptyLedger(): Ledger {
  return { day: 0, spent: 0, reserved: 0, waiting: [] };
}

/** Days since the epoch. A budget's day begins at midnight UTC. */
export function dayOf(time: Instant): number {
  return Math.floor(time / DAY);
}

export function spentToday({ budget }: Team, now: Instant): number {
  return budget.day === dayOf(now) ? budget.spent : 0;
}

export function spend(team: Team, tokens: number): void {
  team.budget.spent = spentToday(team, team.time) + tokens;
  team.budget.day = dayOf(team.time);
}

/** Whether only a raise or a new day can pay for the turn's next call. */
export function isBeyondBudget(team: Team, { needs }: { needs: number }): boolean {
  return spentToday(team, team.time) + needs > team.settings.daily_tokens;
}

/** What a fork has copied stays the original's to pay for. */
export function forgetSpending(team: Team): void {
  team.budget.spent = 0;
}

export function reservedTokens({ budget }: Team): number {
  return budget.reserved;
}
