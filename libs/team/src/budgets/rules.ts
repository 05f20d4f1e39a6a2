import { Refusal } from '#lib/rules';
import { acceptQueueing } from '../calls/queueing.js';
import type { Capability } from '../capability.js';
import { stopTeam } from '../roster/stop.js';
import type { TeamDecision } from '../team.js';
import { hasLoan, sendStatement } from './borrowing.js';
import type { CreditInputs } from './events.js';

function giveBack(d: TeamDecision): void {
  if (hasLoan(d.state) || d.state.budget.loan.deadline) sendStatement(d);
}

export const credit: Capability<CreditInputs> = {
  inputs: {
    'call.queued': acceptQueueing,
    'call.admitted': acceptQueueing,
    'credit_return.requested'(d) {
      stopTeam(d);
      giveBack(d);
    },
  },
  letters: {
    credit_lent(d, { amount }) {
      // So a team that has given everything back, to be erased, cannot come to hold something again.
      if (d.state.budget.loan.asked === 0) throw new Refusal('conflict', 'The team no longer needs it.');
      d.emit('credit.borrowed', { amount });
    },
    credit_recalled: (d) => void d.emit('credit.recalled', {}),
    credit_refused(d, { balance }) {
      if (d.state.budget.loan.asked > 0) d.emit('credit.refused', { balance });
    },
    credit_lifted: (d) => void d.emit('credit.lifted', {}),
  },
  timers: { statement: (d) => sendStatement(d, d.state.budget.loan.unreported > 0 && d.state.chains.size > 0) },
  dissolve: giveBack,
};
