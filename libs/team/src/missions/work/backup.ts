import { memberOf } from '../../roster/members.js';
import { MAIN_THREAD, type TeamDecision } from '../../team.js';
import { note, record } from '../course.js';
import type { Mission, Seat, Work } from '../mission.js';
import { contributors, unseat } from '../seats.js';
import { reassign } from './moves.js';
import { isFree } from './offers.js';

/** Counts a failure against a member, and says whether it gets another chance. */
export function strike(d: TeamDecision, m: Mission, seat: Seat, reason: string): boolean {
  record(d, 'mission.struck', { agent: seat.name, reason });
  if (seat.strikes < 2) return true;
  retire(d, m, seat, `${seat.name} failed twice. ${reason}`);
  return false;
}

/** Takes a member out of the mission. Its tasks go to whoever is idle first, and a monitor's checks to the lead. */
export function retire(d: TeamDecision, m: Mission, seat: Seat, reason: string): void {
  for (const work of [...seat.works]) {
    if (work === seat.work) record(d, 'mission.backed_up', { task: work.spec.name, from: seat.name });
    reassign(d, work, null);
  }
  unseat(d, seat, 'failed', reason);
  note(d, `${reason} ${seat.role === 'monitor' ? 'The lead checks from now on.' : 'Its tasks go to the others.'}`);

  const all = contributors(m);
  const failed = all.filter(({ status }) => status === 'failed');
  const isNeeded = m.phase === 'kickoff' || m.phase === 'work' || m.phase === 'gate' || m.phase === 'integration';
  if (seat.role !== 'contributor' || failed.length * 2 <= all.length || m.run.question || !isNeeded) return;
  const question = `${failed.length} of ${all.length} contributors have failed. Should the mission go on, and try them again?`;
  record(d, 'mission.asked', { question, until: d.now + d.state.settings.limits.approval_timeout });
  record(d, 'attention.requested', { reason: 'mission', text: question, thread: MAIN_THREAD });
}

/** A stalled task goes to an idle contributor, or else to the one with least to do. */
export function takeOver(d: TeamDecision, m: Mission, seat: Seat, work: Work): void {
  const task = work.spec.name;
  const others = contributors(m).filter(
    (other) =>
      other !== seat &&
      other.status !== 'failed' &&
      !(other.status === 'active' && memberOf(d.state, other.name).paused),
  );
  const heir = others.find((other) => isFree(d.state, other)) ?? others.sort((a, b) => a.works.size - b.works.size)[0];
  record(d, 'mission.stalled', { task, agent: seat.name });
  if (heir) record(d, 'mission.backed_up', { task, from: seat.name, to: heir.name });
  reassign(d, work, (heir ?? seat).name);
  note(d, `${task} stalled with ${seat.name}, and ${heir ? `goes to ${heir.name}` : 'begins again'}.`);
  strike(d, m, seat, `Its task ${task} stalled.`);
}
