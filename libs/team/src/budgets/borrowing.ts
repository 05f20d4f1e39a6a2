import { ACCOUNT } from '#lib/account';
import { fold } from '../roster/names.js';
import type { Team, TeamDecision } from '../team.js';
import { toBorrow } from './reservations.js';

/** How long spending may go unreported, and an allowance unused. It spares a busy team a letter for every call. */
const STATEMENT_DELAY = 2000;

/** The least that would let a waiting turn go on, or 0. */
function wanted(team: Team): number {
  let least = Infinity;
  for (const turn of team.budget.waiting) least = Math.min(least, toBorrow(team, turn) ?? Infinity);
  return least === Infinity ? 0 : least;
}

/** Tells the account what was spent and what is wanted. Unless it `keeps` that, all that is not reserved goes back. */
export function sendStatement(d: TeamDecision, keeps = false): void {
  const { allowance, held, unreported: spent } = d.state.budget.loan;
  const figures = { spent, returned: keeps ? 0 : allowance - held, wants: wanted(d.state) };
  const body = { type: 'credit_statement', team: fold(d.state.settings.name), ...figures } as const;
  d.emit('letter.sent', { to: ACCOUNT, body }, null, d.emit('credit.reported', figures));
}

export function reviewLoan(d: TeamDecision): void {
  const { loan } = d.state.budget;
  if (!loan.prepaid && !loan.recalled) return;
  const free = loan.allowance - loan.held;
  const isOpen = free > 0 || loan.unreported > 0;
  // So the balance is right as soon as the work is done, and yet a run of short chains shares one loan.
  const hasFinished = d.state.chains.size === 0 && d.now >= loan.borrowedAt + STATEMENT_DELAY;
  const mustReport = isOpen && (loan.recalled || hasFinished);
  // Less than nothing is free if a provider has billed beyond the worst case. The balance must bear that at once.
  if (mustReport || free < 0 || wanted(d.state) !== loan.asked) return sendStatement(d);
  if (!loan.deadline && isOpen) d.emit('credit_report.scheduled', { until: d.now + STATEMENT_DELAY });
}

/** Whether the team holds something of the account's, has spent something that it has not reported, or has asked. */
export function hasLoan({ budget: { loan } }: Team): boolean {
  return loan.allowance !== 0 || loan.unreported !== 0 || loan.asked !== 0;
}
