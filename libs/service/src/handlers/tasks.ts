import type { ListTasks, taskOperations, TaskView } from '#lib/api';
import { known } from '#lib/rules';
import { blockersOf, eventOf, type Team } from '#lib/team';
import type { Handlers } from './context.js';
import { numberAfter, page } from './paging.js';

function tasksAfter(team: Team, request: ListTasks, limit: number): TaskView[] {
  const { all } = team.tasks;
  const views: TaskView[] = [];
  for (let at = numberAfter(request.after) ?? 0, task; views.length < limit && (task = all[at]); at++) {
    const { id, subject, status, owner, description, note } = task;
    if ((request.status ?? status) !== status) continue;
    views.push({
      id,
      subject,
      status,
      owner: owner?.name ?? null,
      description,
      blocked_by: blockersOf(team, task),
      note,
    });
  }
  return views;
}

export const taskHandlers: Handlers<typeof taskOperations> = {
  'task.list': (request, team) =>
    page(
      request,
      (limit) => team.read((state) => tasksAfter(state, request, limit)),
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
