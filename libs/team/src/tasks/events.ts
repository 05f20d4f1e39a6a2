import { known, type Evolvers, type Seq } from '#lib/rules';
import { findMember, memberOf } from '../roster/members.js';
import type { Member, Team } from '../team.js';

export const TASK_STATUSES = ['pending', 'in_progress', 'completed', 'failed', 'cancelled'] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export interface Task {
  id: number;
  subject: string;
  description: string | undefined;
  status: TaskStatus;
  owner: Member | undefined;
  /** The ID of the agent that made it; none for a person. */
  creator: Seq | undefined;
  blockedBy: number[];
  note: string | undefined;
}

/** How many completed or cancelled tasks can still be changed. Earlier ones are archived: only a read model has them. */
export const SETTLED_KEPT = 1000;

export interface Board {
  /** How many tasks were ever made, which is the last ID. */
  count: number;
  /** All that are not archived, lowest ID first. */
  byId: Map<number, Task>;
  open: Set<Task>;
  /** In the order in which they were completed or cancelled. */
  settled: Set<Task>;
}

export interface NewTask {
  subject: string;
  description?: string;
  owner?: string;
  blocked_by?: number[];
}

export interface TaskChange {
  id: number;
  status?: TaskStatus;
  /** An empty name releases the task. */
  owner?: string;
  add_blocked_by?: number[];
  add_blocks?: number[];
  note?: string;
}

export interface TaskInputs {
  'task_create.requested': NewTask;
  'task_update.requested': TaskChange;
}

export interface TaskEvents extends TaskInputs {
  'task.created': NewTask & { task: number; by: string };
  'task.claimed': { task: number; agent: string };
  /** `status` and `owner` are as they stand afterwards. */
  'task.updated': Omit<TaskChange, 'id' | 'owner'> & {
    task: number;
    subject: string;
    status: TaskStatus;
    owner: string | null;
    /** In place of all that it waited for. */
    blocked_by?: number[];
    by: string;
  };
}

export function isOpen(status: TaskStatus): boolean {
  return status === 'pending' || status === 'in_progress';
}

/** A failed task is neither open nor settled: it blocks others until it is redone. */
export function isSettled(status: TaskStatus): boolean {
  return status === 'completed' || status === 'cancelled';
}

function taskOf(team: Team, id: number): Task {
  return known(team.tasks.byId.get(id), 'task');
}

function assign(team: Team, task: Task, status: TaskStatus, owner: Member | undefined): void {
  task.owner?.tasks.delete(task);
  task.status = status;
  task.owner = owner;
  if (isOpen(status)) {
    team.tasks.open.add(task);
    owner?.tasks.add(task);
  } else {
    team.tasks.open.delete(task);
  }
  if (isSettled(status)) team.tasks.settled.add(task);
  else team.tasks.settled.delete(task);
}

/** Where a policy runs the board, it may send any task back to be done again. */
function archive({ tasks: { byId, settled }, policy }: Team): void {
  if (policy.board) return;
  for (const task of settled) {
    if (settled.size <= SETTLED_KEPT) return;
    settled.delete(task);
    byId.delete(task.id);
  }
}

function block(task: Task, blockers: number[]): void {
  if (blockers.length > 0) task.blockedBy = [...new Set([...task.blockedBy, ...blockers])];
}

export const evolveTasks: Evolvers<Team, TaskEvents> = {
  'task_create.requested': () => undefined,
  'task_update.requested': () => undefined,
  'task.created'(team, { task: id, subject, description, owner, blocked_by = [], by }) {
    const creator = findMember(team, by)?.id;
    const task: Task = {
      id,
      subject,
      description,
      status: 'pending',
      owner: undefined,
      creator,
      blockedBy: [],
      note: undefined,
    };
    team.tasks.count = id;
    team.tasks.byId.set(id, task);
    block(task, blocked_by);
    assign(team, task, 'pending', owner === undefined ? undefined : memberOf(team, owner));
  },
  'task.claimed'(team, { task, agent }) {
    assign(team, taskOf(team, task), 'in_progress', memberOf(team, agent));
  },
  'task.updated'(team, { task: id, status, owner, blocked_by, add_blocked_by = [], add_blocks = [], note }) {
    const task = taskOf(team, id);
    assign(team, task, status, owner === null ? undefined : memberOf(team, owner));
    if (blocked_by) task.blockedBy = [...blocked_by];
    block(task, add_blocked_by);
    for (const other of add_blocks) block(taskOf(team, other), [id]);
    task.note = note ?? task.note;
    archive(team);
  },
};
