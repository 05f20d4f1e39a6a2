import { known, Refusal, type Evolvers, type Seq } from '#lib/rules';
import { forgetSpending } from '../budgets/ledger.js';
import { abandonCall, unknownOutcome } from '../calls/abandon.js';
import { finishTool } from '../calls/tool-calls.js';
import type { Team, TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import { takeStep } from '../turns/steps.js';
import { removeMember } from './membership.js';
import { nameProblem } from './names.js';

export interface ForkInputs {
  /** The events up to `at` are a copy of those of the team `from`. */
  'team.forked': { name: string; from: string; at: Seq };
}

export const evolveFork: Evolvers<Team, ForkInputs> = {
  // What was under way stays the other team's to do and to pay for.
  'team.forked'(team) {
    team.paused = true;
    forgetSpending(team);
    team.bots.identities.clear();
    team.mail.outbox = [];
    for (const turn of team.turns.values()) {
      turn.holder = undefined;
      if (turn.call) turn.call.unmade = true;
    }
  },
};

export function forkTeam(d: TeamDecision, { name }: ForkInputs['team.forked']): void {
  const problem = nameProblem(name);
  if (problem) throw new Refusal('invalid', `${JSON.stringify(name)} ${problem}.`);
  d.emit('team.configured', { ...d.state.settings, name });
  for (const { id, chain } of [...d.state.errands.values()])
    d.emit('errand.abandoned', { errand: id, reason: 'stopped' }, chain);
  for (const turn of [...d.state.turns.values()]) if (turn.call) disown(d, turn);
  // In any team but the default one, a colleague or a peer could set his tools to work.
  for (const member of [...d.state.members.values()])
    if (member.profile.father) removeMember(d, member, 'Agent Father stays in the default team.');
}

/** Even a tool that is safe to repeat is not run, since here it would have another idempotency key. */
function disown(d: TeamDecision, turn: Turn): void {
  const { kind } = known(turn.call, 'call');
  d.because(abandonCall(d, turn, 'stopped'), () => {
    if (kind === 'tool' || kind === 'service') finishTool(d, turn, unknownOutcome('The team was forked while it ran.'));
    takeStep(d, turn);
  });
}
