import type { ListTasks, taskOperations, TaskView } from '#lib/api';
import { readTasks } from '#lib/projections';
import { known } from '#lib/rules';
import { blockersOf, eventOf, isSettled, type TaskStatus, type Team } from '#lib/team';
import type { Handlers, TeamContext } from './context.js';
import { numberAfter, page } from './paging.js';

function tasksAtHand(team: Team, after: number, wanted: TaskStatus | undefined, limit: number): TaskView[] {
  const views: TaskView[] = [];
  for (const task of team.tasks.byId.values()) {
    const { id, subject, status, owner, description, note } = task;
    if (id <= after || (wanted ?? status) !== status) continue;
    const blocked_by = blockersOf(team, task);
    if (views.push({ id, subject, status, owner: owner?.name ?? null, description, blocked_by, note }) === limit) break;
  }
  return views;
}

/** The team's value has all but the archived tasks. The read model has all, but does not know what blocks them. */
async function tasksAfter(team: TeamContext, request: ListTasks, limit: number): Promise<TaskView[]> {
  const [after, { status }] = [numberAfter(request.after) ?? 0, request];
  const { atHand, count, hasArchived } = await team.read((state) => ({
    atHand: tasksAtHand(state, after, status, limit),
    count: state.tasks.count,
    hasArchived: state.tasks.byId.size < state.tasks.count,
  }));
  if (!hasArchived || (status && !isSettled(status))) return atHand;
  const stored = await readTasks(team.host, { after, through: count, status, limit });
  const byId = new Map(
    [...stored.map((task) => ({ ...task, blocked_by: [] })), ...atHand].map((task) => [task.id, task]),
  );
  return [...byId.values()].sort((a, b) => a.id - b.id).slice(0, limit);
}

export const taskHandlers: Handlers<typeof taskOperations> = {
  'task.list': (request, team) =>
    page(
      request,
      (limit) => tasksAfter(team, request, limit),
      ({ id }) => id,
      (task) => task,
    ),

  async 'task.create'({ subject, description, owner, blocked_by }, team) {
    const events = await team.change('task_create.requested', { subject, description, owner, blocked_by });
    const { data } = known(eventOf(events, 'task.created'), 'task');
    return { id: data.task, subject: data.subject, status: 'pending', owner: data.owner ?? null };
  },

  async 'task.update'({ id, status, owner, add_blocked_by, add_blocks, note }, team) {
    const events = await team.change('task_update.requested', { id, status, owner, add_blocked_by, add_blocks, note });
    const { data } = known(eventOf(events, 'task.updated'), 'task');
    return { id, subject: data.subject, status: data.status, owner: data.owner };
  },
};
