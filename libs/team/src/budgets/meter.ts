import type { Instant, Seq } from '#lib/rules';
import { DAY } from '../roster/limits.js';

/** `cost` is in millionths of a dollar. */
export interface Amount {
  tokens: number;
  cost: number;
}

export const PERIODS = ['daily', 'monthly', 'total'] as const;
export type Period = (typeof PERIODS)[number];

/** What a team or a member has spent in the latest of each period, and what its open calls may still spend. */
export interface Meter extends Spending {
  held: Amount;
}

export type Spending = Record<Period, Amount & { period: number }>;

/** When a meter is read. A team or a member that is removed and made again begins a new total, but not a new day. */
export interface Moment {
  time: Instant;
  born: Seq;
}

const NOTHING: Amount = { tokens: 0, cost: 0 };

export function emptyMeter(): Meter {
  const unused = (): Meter[Period] => ({ period: 0, tokens: 0, cost: 0 });
  return { daily: unused(), monthly: unused(), total: unused(), held: { tokens: 0, cost: 0 } };
}

/** Days since the epoch. A budget's day begins at midnight UTC. */
export function dayOf(time: Instant): number {
  return Math.floor(time / DAY);
}

/** A month goes by the number of its first day. */
function periodAt(period: Period, { time, born }: Moment): number {
  if (period === 'total') return born;
  // eslint-disable-next-line no-restricted-globals -- Only a calendar for the given time. It reads no clock.
  return period === 'daily' ? dayOf(time) : dayOf(time) - new Date(time).getUTCDate() + 1;
}

export function spentIn(meter: Spending | undefined, period: Period, moment: Moment): Amount {
  return meter?.[period].period === periodAt(period, moment) ? meter[period] : NOTHING;
}

export function count(meter: Meter, { tokens, cost }: Amount, moment: Moment): void {
  const isSameDay = meter.daily.period === dayOf(moment.time) && meter.total.period === moment.born;
  for (const period of PERIODS) {
    const line = meter[period];
    const spent = isSameDay ? line : spentIn(meter, period, moment);
    line.tokens = spent.tokens + tokens;
    line.cost = spent.cost + cost;
    if (!isSameDay) line.period = periodAt(period, moment);
  }
}
