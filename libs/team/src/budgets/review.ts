import type { TeamDecision } from '../team.js';
import { reviewLoan } from './borrowing.js';
import { reviewBudgetMark } from './shortfalls.js';

/** The last thing in every decision, once all that can be paid for has started. */
export function reviewBudget(d: TeamDecision): void {
  reviewLoan(d);
  reviewBudgetMark(d);
}
