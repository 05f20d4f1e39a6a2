import { known, RUNTIME } from '#lib/rules';
import { findMember } from '../../roster/members.js';
import type { TaskStatus } from '../../tasks/events.js';
import type { TeamDecision } from '../../team.js';
import { abandonJobs, note, record } from '../course.js';
import { isSettled, numbered, type Mission, type Work } from '../mission.js';
import type { Stage } from '../vocabulary.js';
import type { WorkEvents } from './events.js';

const STATUS: Record<Stage, TaskStatus> = {
  waiting: 'pending',
  reserved: 'pending',
  offered: 'pending',
  held: 'pending',
  working: 'in_progress',
  submitted: 'in_progress',
  merging: 'in_progress',
  review: 'in_progress',
  verified: 'completed',
  dropped: 'cancelled',
};

type Move = Omit<WorkEvents['mission.task_moved'], 'task' | 'stage'>;

export function move(d: TeamDecision, work: Work, stage: Stage, how: Move = {}): void {
  const task = work.spec.name;
  if (how.redo || stage === 'dropped') abandonJobs(d, ({ input }) => input.task === task);
  record(d, 'mission.task_moved', { task, stage, ...how });
  mirror(d, work);
}

/** A mission can be `done` without the task, so its outcome must say that. */
export function dropTask(d: TeamDecision, work: Work, who: string): void {
  if (work.stage === 'dropped') return;
  move(d, work, 'dropped');
  const rest = work.mergedDiff ? ' What was merged of it stays in the branch, and is not verified.' : '';
  note(d, `${who} dropped the task ${work.spec.name} (${work.spec.subject}).${rest}`);
}

/** Keeps the team's board in step. */
export function mirror(d: TeamDecision, { id, stage, owner: seat }: Work, blocked_by?: number[]): void {
  const { subject, ...task } = known(d.state.tasks.byId.get(id), 'task');
  const [status, owner] = [STATUS[stage], seat && findMember(d.state, seat.name)];
  if (status === task.status && owner === task.owner && !blocked_by) return;
  record(d, 'task.updated', { task: id, subject, status, owner: owner?.name ?? null, blocked_by, by: RUNTIME });
}

/** Sends a task back to be done again, and takes *verified* from all that rests on it. */
export function reopen(d: TeamDecision, m: Mission, work: Work, how: Move & { hold?: boolean }): void {
  const { hold, owner = work.owner?.status === 'failed' ? null : undefined, why } = how;
  const wasVerified = work.stage === 'verified';
  move(d, work, hold || work.stage === 'held' ? 'held' : 'waiting', { owner, redo: true, why });
  if (!wasVerified) return;
  // A task that is not verified has no verified dependents, so the walk stops there.
  const shaken = [work];
  for (const { dependents } of shaken) {
    for (const other of [...dependents].map((id) => numbered(m, id))) {
      if (other.stage !== 'verified' && other.stage !== 'review') continue;
      if (other.stage === 'verified') shaken.push(other);
      move(d, other, 'waiting', { redo: false });
    }
  }
}

/** Gives an open task to another member, or to whoever is idle first. */
export function reassign(d: TeamDecision, work: Work, owner: string | null): void {
  if (isSettled(work) || work.stage === 'waiting' || work.stage === 'held' || work.owner?.work !== work)
    move(d, work, work.stage, { owner });
  else move(d, work, 'waiting', { owner, redo: true });
}
