import { excerpt, fairLength } from '#lib/json';
import type { Team } from '../team.js';
import { id, object, teamTool, text } from '../tools/tool.js';
import { blockersOf } from './dependencies.js';
import { isOpen, TASK_STATUSES, type NewTask, type Task, type TaskChange } from './events.js';
import { claimTask, createTask, TASK_TEXT_LIMITS as MOST, updateTask } from './tasks.js';

const MOST_LISTED = 100;
const RECENT = 30;
/** For all the notes of one list, which has to fit into a prompt. */
const LISTED_NOTES = 30_000;
const ids = { type: 'array', items: id(), maxItems: MOST.dependencies };

function line(team: Team, task: Task, noteLength = MOST.note): object {
  const { id, subject, status, owner } = task;
  const note = task.note && excerpt(task.note, noteLength);
  const blockers = blockersOf(team, task);
  return { id, subject, status, owner: owner?.name, blocked_by: blockers.length > 0 ? blockers : undefined, note };
}

export const taskCreate = teamTool<NewTask>({
  name: 'task_create',
  toolset: 'tasks',
  description: "Add a task to the team's board. A task wakes nobody.",
  parameters: object(['subject'], {
    subject: text(undefined, MOST.subject),
    description: { type: 'string', maxLength: MOST.description },
    owner: { type: 'string' },
    blocked_by: ids,
  }),
  run: (d, turn, args) => ({ result: `Created task ${createTask(d, args, turn)}.` }),
});

export const taskList = teamTool({
  name: 'task_list',
  toolset: 'tasks',
  description: 'List the open tasks and the latest closed ones.',
  parameters: object([], {}),
  run({ state: team }) {
    const open: Task[] = [];
    for (const task of team.tasks.open) if (open.push(task) === MOST_LISTED) break;
    const { byId, count } = team.tasks;
    const recent = Array.from({ length: RECENT }, (_, at) => byId.get(count - RECENT + 1 + at) ?? []).flat();
    const closed = recent.filter((task) => !isOpen(task.status));
    const more = team.tasks.open.size - open.length || undefined;
    const noteLength = fairLength(
      [...open, ...closed].map(({ note = '' }) => note),
      LISTED_NOTES,
    );
    const lines = (tasks: Task[]): object[] => tasks.map((task) => line(team, task, noteLength));
    return { result: JSON.stringify({ open: lines(open), more, closed: lines(closed) }) };
  },
});

export const taskClaim = teamTool<{ id?: number }>({
  name: 'task_claim',
  toolset: 'tasks',
  description: 'Take a task and start it. With no id, the lowest-numbered one that is free.',
  parameters: object([], { id: id() }),
  run(d, turn, args) {
    const task = claimTask(d, turn, args.id);
    return { result: JSON.stringify({ ...line(d.state, task), description: task.description }) };
  },
});

export const taskUpdate = teamTool<TaskChange>({
  name: 'task_update',
  toolset: 'tasks',
  description: 'Change a task that you own or created.',
  parameters: object(['id'], {
    id: id(),
    status: { type: 'string', enum: [...TASK_STATUSES] },
    owner: { type: 'string', description: 'Empty to release it.' },
    add_blocked_by: ids,
    add_blocks: ids,
    note: { type: 'string', maxLength: MOST.note },
  }),
  run: (d, turn, change) => ({ result: JSON.stringify(line(d.state, updateTask(d, change, turn))) }),
});
