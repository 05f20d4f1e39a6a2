import type { Command } from 'commander';
import type { TaskLine, TaskView } from '#lib/client';
import type { TaskStatus } from '#lib/team';
import { examples, wholeNumber, wholeNumbers } from '../arguments.js';
import { connected, type Session } from '../connection.js';
import { isCut, pageFor, showList } from '../lists.js';
import { oneLine } from '../output.js';

interface TaskOptions {
  status?: TaskStatus;
  owner?: string;
  description?: string;
  note?: string;
  blockedBy?: number[];
  blocks?: number[];
}

const STATUSES = 'pending, in_progress, completed, failed or cancelled';

const OPEN_FIRST: TaskStatus[] = ['in_progress', 'pending', 'failed', 'completed', 'cancelled'];

/** By ID. But where the list may be cut, the open tasks must not be the ones to go. */
async function* tasksOf(session: Session, team: string, only: TaskStatus | undefined): AsyncGenerator<TaskView> {
  for (const status of only === undefined && isCut(session) ? OPEN_FIRST : [only])
    yield* session.client.all('task.list', { team, status, ...pageFor(session) });
}

export function addTaskCommands(program: Command): void {
  const tasks = program
    .command('task')
    .description("work with a team's task board")
    .addHelpText(
      'after',
      examples(
        'muster task create newsroom "Check the figures" --owner researcher',
        'muster task update newsroom 1 --status completed --note "All correct"',
      ),
    );

  tasks
    .command('list <team>')
    .description('list the tasks')
    .option('--status <status>', `only those that are ${STATUSES}`)
    .action(
      connected((session, team: string, { status }: TaskOptions) =>
        showList(session, tasksOf(session, team, status), 'No tasks.', {
          id: (task) => String(task.id),
          status: (task) => task.status,
          owner: (task) => task.owner,
          'blocked by': (task) => task.blocked_by.join(', '),
          subject: (task) => task.subject,
        }),
      ),
    );

  tasks
    .command('create <team> <subject>')
    .description('add a task; it wakes nobody')
    .option('--description <text>', 'what is to be done')
    .option('--owner <member>', 'who is to do it')
    .option('--blocked-by <ids>', 'tasks that come first, such as 1,2', wholeNumbers)
    .action(
      connected(async ({ client, show }, team: string, subject: string, { blockedBy, ...rest }: TaskOptions) => {
        const task = await client.call('task.create', { team, subject, blocked_by: blockedBy, ...rest });
        show(task, () => taskText(task));
      }),
    );

  tasks
    .command('update')
    .description('change a task')
    .argument('<team>')
    .argument('<id>', "the task's number", wholeNumber)
    .option('--status <status>', STATUSES)
    .option('--owner <member>', 'who is to do it; "" releases it')
    .option('--blocked-by <ids>', 'further tasks that come first', wholeNumbers)
    .option('--blocks <ids>', 'further tasks that wait for this one', wholeNumbers)
    .option('--note <text>', 'how it stands')
    .action(
      connected(async ({ client, show }, team: string, id: number, { blockedBy, blocks, ...rest }: TaskOptions) => {
        const change = { team, id, add_blocked_by: blockedBy, add_blocks: blocks, ...rest };
        const task = await client.call('task.update', change);
        show(task, () => taskText(task));
      }),
    );
}

function taskText({ id, subject, status, owner }: TaskLine): string {
  return oneLine(`Task ${id} is ${status}${owner ? `, with ${owner}` : ''}: ${subject}`);
}
