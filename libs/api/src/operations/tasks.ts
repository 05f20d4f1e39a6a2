import { TASK_STATUSES, TASK_TEXT_LIMITS as MOST, type TaskStatus } from '#lib/team';
import { Field, id, name, oneOf, Optional, orNull, text } from '../fields.js';
import { operation } from '../operation.js';
import { OfTeam, Page, TeamPageRequest } from '../shapes.js';

const status = oneOf(TASK_STATUSES);

export class ListTasks extends TeamPageRequest {
  @Optional(status) status?: TaskStatus;
}

export class TaskLine {
  @Field(id) id!: number;
  @Field(text()) subject!: string;
  @Field(status) status!: TaskStatus;
  @Field(orNull(text())) owner!: string | null;
}

export class TaskView extends TaskLine {
  @Optional(text()) description?: string;
  @Field([id], 'The tasks that it still waits for.') blocked_by!: number[];
  @Optional(text()) note?: string;
}

export class TaskPage extends Page {
  @Field([TaskView]) items!: TaskView[];
}

export class CreateTask extends OfTeam {
  @Field(text({ min: 1, max: MOST.subject })) subject!: string;
  @Optional(text({ max: MOST.description })) description?: string;
  @Optional(name) owner?: string;
  @Optional([id]) blocked_by?: number[];
}

export class UpdateTask extends OfTeam {
  @Field(id) id!: number;
  @Optional(status) status?: TaskStatus;
  @Optional(text({ max: 64 }), 'Empty to release the task.') owner?: string;
  @Optional([id]) add_blocked_by?: number[];
  @Optional([id]) add_blocks?: number[];
  @Optional(text({ max: MOST.note })) note?: string;
}

export const taskOperations = {
  'task.list': operation({
    summary: "List a team's tasks.",
    http: 'GET /v1/teams/{team}/tasks',
    role: 'viewer',
    scope: 'team',
    input: ListTasks,
    output: TaskPage,
  }),
  'task.create': operation({
    summary: 'Add a task. It wakes nobody.',
    http: 'POST /v1/teams/{team}/tasks',
    role: 'member',
    scope: 'team',
    input: CreateTask,
    output: TaskLine,
  }),
  'task.update': operation({
    summary: 'Change a task.',
    http: 'PATCH /v1/teams/{team}/tasks/{id}',
    role: 'member',
    scope: 'team',
    input: UpdateTask,
    output: TaskLine,
  }),
};
