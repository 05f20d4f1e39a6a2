import { known, Refusal, type Evolvers } from '#lib/rules';
import type { Account, AccountCapability, AccountDecision } from './account.js';

// Every amount here is in millionths of a dollar.

/** One team's share of the balance, for as long as it holds or wants something. */
interface Borrower {
  /** What it has been sent, and has neither reported as spent nor returned. */
  lent: number;
  wants: number;
  recalled: boolean;
  /** It has been told that the balance does not cover what it wants. */
  refused: boolean;
}

export interface CreditBook {
  /** Whether calls must be paid from the balance. */
  prepaid: boolean;
  /** The top-ups, less what the teams have reported as spent. What is lent is still part of it. */
  balance: number;
  lent: number;
  /** By the team's folded name. */
  borrowers: Map<string, Borrower>;
}

export function emptyCreditBook(): CreditBook {
  return { prepaid: false, balance: 0, lent: 0, borrowers: new Map() };
}

/** `spent` and `returned` count from the team's last statement. `wants` is the least that lets it go on, or 0. */
export interface Statement {
  spent: number;
  returned: number;
  wants: number;
}

export type CreditRequest = { type: 'credit_statement'; team: string } & Statement;

export type CreditAnswer =
  | { type: 'credit_lent'; amount: number }
  | { type: 'credit_recalled' }
  | { type: 'credit_refused'; balance: number }
  | { type: 'credit_lifted' };

export interface CreditInputs {
  'top_up.requested': { amount: number; note?: string };
  'balance_lift.requested': Record<string, never>;
}

export interface CreditEvents extends CreditInputs {
  'balance.topped_up': { amount: number; note?: string };
  'balance.lifted': Record<string, never>;
  'allowance.lent': { team: string; amount: number };
  'allowance.recalled': { team: string };
  'allowance.refused': { team: string };
  'allowance.settled': { team: string } & Statement;
}

/** A thousand million dollars, well within what a number holds exactly. */
const MOST_BALANCE = 1e15;
/** A busy team seldom has to ask, and one that is stuck ties up little. */
const MOST_CALLS_LENT = 64;

function borrowerOf({ credits }: Account, team: string): Borrower {
  return known(credits.borrowers.get(team), 'borrower');
}

export const evolveCredit: Evolvers<Account, CreditEvents> = {
  'top_up.requested': () => undefined,
  'balance_lift.requested': () => undefined,
  'balance.topped_up'({ credits }, { amount }) {
    credits.prepaid = true;
    credits.balance += amount;
  },
  'balance.lifted'({ credits }) {
    credits.prepaid = false;
  },
  'allowance.lent'(account, { team, amount }) {
    const borrower = borrowerOf(account, team);
    Object.assign(borrower, { lent: borrower.lent + amount, wants: 0, recalled: false, refused: false });
    account.credits.lent += amount;
  },
  'allowance.recalled'(account, { team }) {
    borrowerOf(account, team).recalled = true;
  },
  'allowance.refused'(account, { team }) {
    borrowerOf(account, team).refused = true;
  },
  'allowance.settled'({ credits }, { team, spent, returned, wants }) {
    const { lent = 0, recalled = false, ...earlier } = credits.borrowers.get(team) ?? ({} as Partial<Borrower>);
    const refused = earlier.refused === true && earlier.wants === wants;
    credits.balance -= spent;
    credits.lent -= spent + returned;
    if (lent === spent + returned && wants === 0) credits.borrowers.delete(team);
    else credits.borrowers.set(team, { lent: lent - spent - returned, wants, recalled, refused });
  },
};

function write(d: AccountDecision, team: string, body: CreditAnswer, cause?: number): void {
  d.emit('letter.sent', { to: { kind: 'team', name: team }, body }, null, cause);
}

/** Lends what is free. For what is not, it recalls the allowances, and refuses only what the whole balance lacks. */
function lend(d: AccountDecision): void {
  const book = d.state.credits;
  if (!book.prepaid) return;
  let mustRecall = false;
  for (const [team, { wants, refused }] of book.borrowers) {
    const free = book.balance - book.lent;
    if (wants === 0) continue;
    if (wants <= free) {
      const share = Math.floor(free / (2 * book.borrowers.size));
      const amount = Math.max(wants, Math.min(share, MOST_CALLS_LENT * wants));
      write(d, team, { type: 'credit_lent', amount }, d.emit('allowance.lent', { team, amount }));
    } else if (wants <= book.balance) mustRecall = true;
    else if (!refused)
      write(d, team, { type: 'credit_refused', balance: book.balance }, d.emit('allowance.refused', { team }));
  }
  if (!mustRecall) return;
  for (const [team, { lent, recalled }] of book.borrowers)
    if (lent > 0 && !recalled) write(d, team, { type: 'credit_recalled' }, d.emit('allowance.recalled', { team }));
}

function release(d: AccountDecision, team: string): void {
  write(d, team, { type: 'credit_lifted' }, d.emit('allowance.settled', { team, spent: 0, returned: 0, wants: 0 }));
}

export const credits: AccountCapability<CreditInputs> = {
  inputs: {
    'top_up.requested'(d, topUp) {
      const { balance, lent } = d.state.credits;
      if (balance + topUp.amount > MOST_BALANCE)
        throw new Refusal('over_limit', `A balance is at most $${MOST_BALANCE / 1e6}.`);
      if (topUp.amount < 0 && balance - lent + topUp.amount < 0) {
        const atWork = lent > 0 ? ' Teams at work hold the rest until they pause.' : '';
        throw new Refusal('conflict', `Only $${Math.max(0, balance - lent) / 1e6} can be taken back.${atWork}`);
      }
      d.emit('balance.topped_up', topUp);
      lend(d);
    },
    'balance_lift.requested'(d) {
      if (!d.state.credits.prepaid) return;
      d.emit('balance.lifted', {});
      for (const team of [...d.state.credits.borrowers.keys()]) release(d, team);
    },
  },
  letters: {
    credit_statement(d, { team, spent, returned, wants }) {
      d.emit('allowance.settled', { team, spent, returned, wants });
      if (d.state.credits.prepaid) lend(d);
      else if (wants > 0) release(d, team);
    },
  },
  receipt(d, { to: { name: team }, body }, refused) {
    const sent = body as CreditAnswer;
    const borrower = d.state.credits.borrowers.get(team);
    if (refused === undefined || sent.type !== 'credit_lent' || !borrower) return;
    // An erased team refuses even a grant that it took and returned before, if that is carried again.
    const returned = Math.min(sent.amount, borrower.lent);
    d.emit('allowance.settled', { team, spent: 0, returned, wants: borrower.wants });
    lend(d);
  },
};
