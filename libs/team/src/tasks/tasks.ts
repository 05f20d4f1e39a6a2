import { Refusal, RUNTIME } from '#lib/rules';
import type { Policy } from '../policy.js';
import { cap, isMember, requireMember } from '../roster/members.js';
import { USER } from '../roster/names.js';
import type { Member, Team, TeamDecision } from '../team.js';
import type { Turn } from '../turns/events.js';
import { blockersOf, findCycle } from './dependencies.js';
import { isOpen, type NewTask, type Task, type TaskChange, type TaskStatus } from './events.js';

export const TASK_TEXT_LIMITS = { subject: 500, description: 20_000, note: 20_000, dependencies: 1000 };

export interface TaskLine {
  id: number;
  subject: string;
  status: TaskStatus;
}

const MOST_IN_HAND = 20;

/** The open tasks that a member is reminded of when a turn starts. */
export function tasksInHand(member: Member): TaskLine[] | undefined {
  if (member.tasks.size === 0) return undefined;
  const lines: TaskLine[] = [];
  for (const { id, subject, status } of member.tasks) if (lines.push({ id, subject, status }) === MOST_IN_HAND) break;
  return lines;
}

function requireId({ tasks: { count } }: Team, id: number): void {
  if (id >= 1 && id <= count) return;
  throw new Refusal(
    'not_found',
    `No task ${id}. ${count > 0 ? `Tasks run from 1 to ${count}.` : 'There are none yet.'}`,
  );
}

export function requireTask(team: Team, id: number): Task {
  requireId(team, id);
  const task = team.tasks.byId.get(id);
  if (task) return task;
  throw new Refusal('conflict', `Task ${id} was closed long ago and is archived. Create a new task instead.`);
}

function requireRoom(team: Team): void {
  if (team.tasks.open.size < cap(team, 'open_tasks')) return;
  throw new Refusal('over_limit', `A team has at most ${cap(team, 'open_tasks')} open tasks. Close one first.`);
}

/** Without a turn, a person is acting. */
export function createTask(d: TeamDecision, request: NewTask, turn?: Turn): number {
  const team = d.state;
  const { subject, description, blocked_by } = request;
  if (team.policy.board) throw new Refusal('forbidden', team.policy.board.noChange);
  requireRoom(team);
  for (const id of blocked_by ?? []) requireId(team, id);
  const owner = request.owner ? requireMember(team, request.owner).name : undefined;
  const task = team.tasks.count + 1;
  const by = turn?.member.name ?? USER;
  d.emit('task.created', { task, subject, description, owner, blocked_by, by }, turn?.chain.id);
  return task;
}

function claimProblem(team: Team, task: Task, member: Member): string | undefined {
  if (!isOpen(task.status)) return `is ${task.status}`;
  if (task.owner && task.owner !== member) return `belongs to ${task.owner.name}`;
  const blockers = blockersOf(team, task);
  return blockers.length > 0 ? `waits for task ${blockers.join(', ')}` : undefined;
}

export function claimTask(d: TeamDecision, turn: Turn, id: number | undefined): Task {
  const { board } = d.state.policy;
  const task = board ? offeredTask(board, turn.member, id) : freeTask(d.state, turn.member, id);
  d.emit('task.claimed', { task: task.id, agent: turn.member.name }, turn.chain.id);
  return task;
}

function freeTask(team: Team, member: Member, id: number | undefined): Task {
  const task = id === undefined ? nextTask(team, member) : requireTask(team, id);
  if (!task) throw new Refusal('not_found', 'No task is free to claim.');
  const problem = claimProblem(team, task, member);
  if (problem) throw new Refusal('conflict', `Task ${task.id} ${problem}.`);
  return task;
}

function offeredTask(board: NonNullable<Policy['board']>, member: Member, id: number | undefined): Task {
  const task = board.offers.get(member.id);
  if (!task) throw new Refusal('conflict', board.noOffer);
  if ((id ?? task.id) === task.id) return task;
  throw new Refusal('conflict', `Task ${id} is not yours to claim now. Claim task ${task.id}.`);
}

/** The lowest-numbered task that can be claimed. One that the member has already begun comes last. */
function nextTask(team: Team, member: Member): Task | undefined {
  let [waiting, begun]: (Task | undefined)[] = [];
  for (const task of team.tasks.open) {
    if ((waiting && waiting.id < task.id) || claimProblem(team, task, member)) continue;
    if (task.status === 'pending') waiting = task;
    else if (!begun || task.id < begun.id) begun = task;
  }
  return waiting ?? begun;
}

export function updateTask(d: TeamDecision, change: TaskChange, turn?: Turn): Task {
  const team = d.state;
  const { id, add_blocked_by, add_blocks, note } = change;
  const task = requireTask(team, id);
  const { board } = team.policy;
  // What is left to a person: to cancel an open task, to hand it to another member, and to write a note.
  const isRestricted = turn ?? add_blocked_by ?? add_blocks ?? (change.status ?? 'cancelled') !== 'cancelled';
  if (board && (isRestricted || !isOpen(task.status))) throw new Refusal('forbidden', board.noChange);
  for (const other of add_blocked_by ?? []) requireId(team, other);
  for (const changed of [id, ...(add_blocks ?? [])]) requireSay(requireTask(team, changed), turn);
  const cycle = findCycle(team, id, add_blocked_by ?? [], add_blocks ?? []);
  if (cycle) throw new Refusal('conflict', `That would make a cycle, each waiting for the next: ${cycle.join(' → ')}.`);

  // A closed task remembers an owner who has left. It must pass neither to a namesake nor back to the one who left.
  const holder = task.owner && isMember(team, task.owner) ? task.owner : undefined;
  const owner = change.owner === undefined ? holder : change.owner ? requireMember(team, change.owner) : undefined;
  const changesHands = owner !== task.owner && task.status === 'in_progress';
  const status = change.status ?? (changesHands ? 'pending' : task.status);
  if (isOpen(status) && !isOpen(task.status)) requireRoom(team);
  const by = turn?.member.name ?? USER;
  const updated = {
    task: id,
    subject: task.subject,
    status,
    owner: owner?.name ?? null,
    add_blocked_by,
    add_blocks,
    note,
    by,
  };
  d.emit('task.updated', updated, turn?.chain.id);
  return task;
}

function requireSay(task: Task, turn: Turn | undefined): void {
  if (!turn || task.owner === turn.member || task.creator === turn.member.id) return;
  const next = task.owner ? `Ask ${task.owner.name}` : 'Claim it first';
  throw new Refusal('forbidden', `Only its owner, its creator or a person changes task ${task.id}. ${next}.`);
}

export function releaseTasks(d: TeamDecision, member: Member): void {
  for (const { id, subject } of [...member.tasks]) {
    d.emit('task.updated', { task: id, subject, status: 'pending', owner: null, by: RUNTIME });
  }
}
