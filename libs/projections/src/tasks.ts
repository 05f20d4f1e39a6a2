import type { ReadTable } from '#lib/log';
import type { Projection } from '#lib/runtime';
import type { Task, TaskStatus, TeamEvent } from '#lib/team';
import type { TeamHost } from './history.js';

/** Every task, for the list of those that a team has archived. `card` and `note` are JSON, and no owner is ''. */
export const TASKS: ReadTable = { name: 'tasks', key: ['id'], set: ['status', 'owner', 'card', 'note'] };

export const tasks: Projection<TeamEvent> = ({ type, data }, rows) => {
  if (type === 'task.created') {
    const { task: id, subject, description, owner = '' } = data;
    // It sets the note too, since a deleted namesake of the team may have left a row with this ID.
    rows.put(TASKS, { id, status: 'pending', owner, card: JSON.stringify({ subject, description }), note: '{}' });
  } else if (type === 'task.claimed') {
    rows.put(TASKS, { id: data.task, status: 'in_progress', owner: data.agent });
  } else if (type === 'task.updated') {
    const { task: id, status, owner, note } = data;
    rows.put(TASKS, { id, status, owner: owner ?? '', note: note === undefined ? null : JSON.stringify({ note }) });
  }
};

export type TaskRow = Pick<Task, 'id' | 'subject' | 'status' | 'description' | 'note'> & { owner: string | null };

export interface TaskQuery {
  after: number;
  /** The team's last ID. */
  through: number;
  status: TaskStatus | undefined;
  limit: number;
}

export async function readTasks(host: TeamHost, { after, through, status, limit }: TaskQuery): Promise<TaskRow[]> {
  await host.projected();
  const { id: stream } = host.stream;
  const rows = await host.facilities.store.sql<Pick<Task, 'id' | 'status'> & Record<'owner' | 'card' | 'note', string>>`
    SELECT id, status, owner, card, note FROM tasks
    WHERE stream = ${stream} AND ${() => (status ? 'status' : 'stream')} = ${status ?? stream}
      AND id > ${after} AND id <= ${through}
    ORDER BY id LIMIT ${limit}`;
  return rows.map(({ id, status, owner, card, note }) => ({
    id,
    status,
    owner: owner || null,
    ...(JSON.parse(card) as Pick<Task, 'subject' | 'description'>),
    ...(JSON.parse(note) as Pick<Task, 'note'>),
  }));
}
