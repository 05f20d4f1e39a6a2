import type { CreditAnswer, Statement } from '#lib/account';
import type { Evolvers, Instant } from '#lib/rules';
import { evolveQueueing, type QueueInputs } from '../calls/queueing.js';
import { clearDeadline, setDeadline } from '../deadlines.js';
import type { Team } from '../team.js';

export type CreditLetter = CreditAnswer;

export interface CreditInputs extends QueueInputs {
  /** The team is about to be erased, and its log with it, so it stops work and gives back what it has borrowed. */
  'credit_return.requested': Record<string, never>;
}

export interface CreditEvents extends CreditInputs {
  'credit.borrowed': { amount: number };
  'credit.recalled': Record<string, never>;
  'credit.refused': { balance: number };
  'credit.lifted': Record<string, never>;
  'credit.reported': Statement;
  'credit_report.scheduled': { until: Instant };
}

export const evolveCredit: Evolvers<Team, CreditEvents> = {
  ...evolveQueueing,
  'credit_return.requested': () => undefined,
  'credit.borrowed'({ budget: { loan } }, { amount }, { time }) {
    loan.borrowedAt = time;
    Object.assign(loan, { allowance: loan.allowance + amount, asked: 0, recalled: false, shortAt: undefined });
  },
  'credit.recalled'({ budget: { loan } }) {
    loan.recalled = true;
  },
  'credit.refused'({ budget: { loan } }, { balance }) {
    loan.shortAt = Math.max(0, balance);
  },
  'credit.lifted'({ budget: { loan } }) {
    Object.assign(loan, { prepaid: false, asked: 0, recalled: true, shortAt: undefined });
  },
  'credit.reported'(team, { returned, wants }) {
    const { loan } = team.budget;
    Object.assign(loan, { allowance: loan.allowance - returned, unreported: 0, asked: wants });
    if (wants === 0) loan.shortAt = undefined;
    clearDeadline(team, loan);
  },
  'credit_report.scheduled'(team, { until }, { seq }) {
    const { loan } = team.budget;
    setDeadline(team, loan, { at: until, id: seq, timer: loan });
  },
};
