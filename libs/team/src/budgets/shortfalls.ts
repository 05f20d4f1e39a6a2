import { markKey } from '../attention/events.js';
import type { TeamEvent } from '../events.js';
import type { Team, TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import { limitsOn, type Limit } from './limits.js';
import { inDollars } from './rates.js';
import { needOf } from './reservations.js';

const PERIODS = {
  daily: { whose: "today's", wait: ', or wait until midnight UTC' },
  monthly: { whose: "this month's", wait: ', or wait for the next month (UTC)' },
  total: { whose: 'the total of', wait: '' },
};

function overLimit(name: string, need: number, { key, agent, period, unit, most, spent }: Limit): string {
  const [written, noun] = unit === 'cost' ? [inDollars, ''] : [String, ' tokens'];
  const { whose, wait } = PERIODS[period];
  return (
    `${name} needs up to ${written(need)}${noun}, and ${written(spent)} of ${whose} ${written(most)} are spent. ` +
    `Raise ${agent === undefined ? '' : `${agent}'s `}budget.${key} in the team file${need > most ? '' : wait}.`
  );
}

/** Why even the end of all running calls would not pay for the turn's next one, if that is so. */
export function shortfallOf(team: Team, turn: Turn): string | undefined {
  const need = needOf(team, turn);
  if (!need) return undefined;
  const { name } = turn.member;
  const limit = limitsOn(team, [turn.member]).find(({ unit, most, spent }) => need[unit] > Math.max(0, most - spent));
  if (limit) return overLimit(name, need[limit.unit], limit);
  const { shortAt } = team.budget.loan;
  if (shortAt === undefined || need.cost <= shortAt) return undefined;
  return (
    `${name} needs up to ${inDollars(need.cost)}, and the account's balance is down to ${inDollars(shortAt)}. ` +
    'The operator can top it up with: muster credit add.'
  );
}

/** Keeps *needs you* set for as long as a turn waits with a shortfall. */
export function reviewBudgetMark(d: TeamDecision): void {
  const team = d.state;
  const marked = team.needsYou.has(markKey(undefined));
  const turn = team.budget.waiting.findLast((waiting) => shortfallOf(team, waiting));
  const text = turn && shortfallOf(team, turn);
  if (!text) return void (marked && d.emit('attention.cleared', {}));
  // A mark that a person dismissed comes back only with news.
  if (marked || !d.events.some(tightensBudget)) return;
  d.emit('attention.requested', { reason: 'budget', text }, turn.chain.id, turn.heldBy);
}

const TIGHTENING = new Set<TeamEvent['type']>([
  'model.answered',
  'usage.assumed',
  'tool.charged',
  'team.configured',
  'member.changed',
  'credit.refused',
]);

function tightensBudget(event: TeamEvent): boolean {
  return event.type === 'turn.held' ? event.data.reason === 'budget' : TIGHTENING.has(event.type);
}
