import { excerpt } from '#lib/json';
import { RUNTIME } from '#lib/rules';
import type { TeamDecision } from '../../team.js';
import { announce, record, startJob } from '../course.js';
import { roundOf, type Claim, type Concern, type Mission, type Work } from '../mission.js';
import { checksEachTask, contributors } from '../seats.js';
import type { Trust, VerdictName } from '../vocabulary.js';
import { move, reopen } from './moves.js';

export interface Finding {
  verdict: VerdictName;
  evidence: string;
  by?: string;
  broken?: string[];
  notes?: string[];
  pass_on?: string;
  claims?: Claim[];
}

/** Records a verdict, and moves the task as it says. The lead's replan must at least do what it `needs`. */
export function giveVerdict(d: TeamDecision, m: Mission, work: Work, finding: Finding, needs?: Concern['needs']): void {
  const { verdict, evidence, by = RUNTIME, broken = [], notes = [] } = finding;
  const task = work.spec.name;
  record(d, 'mission.verdict', { ...finding, round: roundOf(m), task, owner: work.result?.by, by, broken, notes });
  if (verdict === 'OK') {
    if (work.stage === 'verified') return;
    return work.blockers.size > 0 ? move(d, work, 'waiting', { redo: false }) : move(d, work, 'verified');
  }

  const text = `${verdict} in ${task}${broken.length > 0 ? ` (${broken.join(', ')})` : ''}: ${evidence}`;
  const isRepeated = broken.some((key) => (work.drifts.get(key) ?? 0) > 1);
  const required = needs ?? (isRepeated ? 'change' : undefined);
  // What a command found, its owner may try to fix at once. A judgement may mean that the plan is wrong.
  const hold = required !== undefined || by !== RUNTIME;
  announce(d, excerpt(text, 600));
  reopen(d, m, work, { why: text, hold });
  // Two tasks can break one contract in different ways, so this obliges the lead to look, but not to change it.
  const isShared = by !== RUNTIME && broken.some((key) => key !== 'task' && (m.drifts.get(key) ?? 0) > 1);
  const again = isRepeated
    ? 'This is the same DRIFT for the second time, so the SMM is suspect. '
    : isShared
      ? 'Another task has broken the same, so the SMM is suspect. '
      : '';
  if (hold || m.mode !== 'fanout')
    record(d, 'mission.concerned', { text: again + text, needs: required, task: hold ? task : undefined });
}

/** A task whose changes are in is checked, in the modes that check each task. */
export function putUpForReview(d: TeamDecision, m: Mission, work: Work): void {
  if (checksEachTask(m)) move(d, work, 'review');
  else giveVerdict(d, m, work, { verdict: 'OK', evidence: `Handed in. In ${m.mode} mode only the gate checks it.` });
}

/** Has those of the tasks checked again that are verified, and whose owners have one of these levels of trust. */
export function recheck(d: TeamDecision, m: Mission, levels: Trust[], works: Iterable<Work>): void {
  if (!checksEachTask(m)) return;
  for (const work of works)
    if (work.stage === 'verified' && work.owner && levels.includes(work.owner.trust) && !m.reviews.has(work))
      record(d, 'mission.recheck_due', { task: work.spec.name });
}

export function latestWorks(m: Mission): Work[] {
  return contributors(m).flatMap(({ latest }) => latest ?? []);
}

/** A round ends with as many verdicts as there are contributors, or sooner if no task is under way. */
export function endRound(d: TeamDecision, m: Mission): void {
  const given = m.verdicts.length - (m.rounds.at(-1) ?? 0);
  const last = m.verdicts.at(-1);
  if (!last || given === 0 || (m.counts.under_way > 0 && given < contributors(m).length)) return;
  const round = roundOf(m);
  const { verified: done, unsettled } = m.counts;
  const latest = `${last.verdict} for ${last.task}`;
  record(d, 'mission.round_ended', { round, done, total: done + unsettled, latest });
  announce(d, `Round ${round}: ${done} of ${done + unsettled} done. Latest verdict: ${latest}.`);
  startJob(d, 'mission.write', { part: round });
  // A round of nothing but second looks must not ask for more of them.
  const hadNewWork = m.verdicts.slice(-given).some(({ task }) => m.named.get(task)?.resultIn === round);
  const unchecked = latestWorks(m).filter(({ checkedIn }) => checkedIn !== round);
  if (hadNewWork) recheck(d, m, ['each_round'], unchecked);
}
