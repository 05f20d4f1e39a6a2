import { findMember } from '../roster/members.js';
import type { Team, TeamDecision } from '../team.js';
import { keepSpendingLimit, keepTime, keepTurnLimit } from './clocks.js';
import { keepShutdown } from './closing.js';
import { isRunning, newFolder, openWork, signal, startJob } from './course.js';
import { keepDelivery } from './delivery.js';
import { backToWork, keepGate } from './gate.js';
import { halt } from './halting.js';
import { toolchainOf } from './jobs.js';
import { convene } from './kickoff.js';
import { isPresent, type Mission } from './mission.js';
import { prompt } from './prompting.js';
import { retire } from './work/backup.js';
import { passOnSubmitted } from './work/merges.js';
import { offerWork } from './work/offers.js';
import { endRound, putUpForReview } from './work/verdicts.js';

/**
 * Does whatever is due as the mission stands, whichever event brought it there, so that no order of events leaves it
 * stuck. It looks at each member, and at no task but those that can move.
 */
export function advance(d: TeamDecision, m: Mission): void {
  const { halted } = m.run;
  if (halted) halt(d, m, halted.ending, halted.reason);
  noticeRemovals(d, m);
  keepPhase(d, m);
  for (const seat of m.seats.values()) if (isPresent(seat) && m.run.question === undefined) prompt(d, m, seat);
  keepTurnLimit(d, m);
  keepSpendingLimit(d, m);
  keepTime(d, m);
}

function noticeRemovals(d: TeamDecision, m: Mission): void {
  for (const seat of m.seats.values()) {
    if (!isPresent(seat) || findMember(d.state, seat.name)) continue;
    const reason = `${seat.name} was removed from the team.`;
    if (seat.role === 'lead') halt(d, m, 'failed', reason);
    else retire(d, m, seat, reason);
  }
}

function keepPhase(d: TeamDecision, m: Mission): void {
  switch (m.phase) {
    case 'context':
      if (isRunning(d.state, 'mission.open')) return;
      return startJob(d, 'mission.open', {
        folder: newFolder(d, 'desk'),
        ...(m.run.number > 1 ? { head: m.git?.head } : { repo: m.charter.repo, archive: m.began.time }),
      });
    case 'baseline':
      if (isRunning(d.state, 'mission.baseline')) return;
      return startJob(d, 'mission.baseline', { ...toolchainOf(m, newFolder(d, 'baseline'), true), head: m.git?.head });
    case 'kickoff':
      convene(d, m);
      if (m.run.question === undefined && signal(d, 'read_back')) startJob(d, 'mission.write', { part: 'smm' });
      return;
    case 'work':
      return keepWork(d, m);
    case 'gate':
      return keepGate(d, m);
    case 'integration':
      return void backToWork(d, m);
    case 'debrief':
      if (m.run.scorecard ?? isRunning(d.state, 'mission.score')) return;
      return startJob(d, 'mission.score', { since: m.began.seq });
    case 'shutdown':
      return keepShutdown(d, m);
    case 'delivery':
      return keepDelivery(d, m);
    default:
  }
}

function keepWork(d: TeamDecision, m: Mission): void {
  passOnSubmitted(d, m);
  for (const work of m.cleared) putUpForReview(d, m, work);
  endRound(d, m);
  if (m.run.question !== undefined) return;
  convene(d, m);
  for (const seat of m.seats.values()) if (seat.role === 'contributor') offerWork(d, m, seat);
  if (openWork(m) > 0 || hasOpenAck(d.state, m)) return;
  if (m.counts.verified === 0) halt(d, m, 'partial', 'Every task was dropped.');
  else signal(d, 'finished');
}

function hasOpenAck({ chains }: Team, m: Mission): boolean {
  return [...(chains.get(m.run.chain)?.asks ?? [])].some(({ ack }) => ack);
}
