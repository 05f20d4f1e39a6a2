import type { Command } from 'commander';
import type { PlaybookView } from '#lib/client';
import { examples, wholeNumber } from '../arguments.js';
import { connected, type Session } from '../connection.js';
import { UsageError } from '../failure.js';
import { localTime, showList } from '../lists.js';
import { oneLine, paint } from '../output.js';

function playbookText({ version, lessons, proposals }: PlaybookView): string {
  return [
    lessons.length > 0 ? paint('bold', `Version ${version}`) : 'The playbook has no lessons.',
    ...lessons.map((lesson, at) => `  ${at + 1}. ${oneLine(lesson)}`),
    ...proposals.flatMap(({ id, mission, lessons }) => [
      `\n${paint('bold', `Proposal ${id}`)}, from ${oneLine(mission)}: muster playbook accept ${id} (or reject)`,
      ...lessons.map((lesson) => `  - ${oneLine(lesson)}`),
    ]),
  ].join('\n');
}

async function showPlaybook({ client, show }: Session): Promise<void> {
  const playbook = await client.call('playbook.get', {});
  show(playbook, () => playbookText(playbook));
}

/** Fails if the playbook changes meanwhile, since that change would be lost. */
async function rewrite(session: Session, change: (lessons: string[]) => string[]): Promise<void> {
  const { lessons, version } = await session.client.call('playbook.get', {});
  await session.client.call('playbook.set', { lessons: change(lessons), expected_version: version });
  await showPlaybook(session);
}

export function addPlaybookCommands(program: Command): void {
  const playbook = program
    .command('playbook')
    .description('keep the lessons that the lead of every mission reads')
    .addHelpText('after', examples('muster playbook show', 'muster playbook accept 4'));

  playbook.command('show').description('show the lessons, and what missions propose').action(connected(showPlaybook));

  for (const decision of ['accept', 'reject'] as const) {
    playbook
      .command(decision)
      .description(`${decision} a proposal`)
      .argument('<id>', 'its number', wholeNumber)
      .action(
        connected(async (session, id: number) => {
          await session.client.call('playbook.decide', { id, decision });
          await showPlaybook(session);
        }),
      );
  }

  playbook
    .command('add <lesson>')
    .description('add a lesson of your own')
    .action(connected((session, lesson: string) => rewrite(session, (lessons) => [...lessons, lesson])));

  playbook
    .command('remove')
    .description('remove a lesson')
    .argument('<number>', 'as "show" gives it', wholeNumber)
    .action(
      connected((session, number: number) =>
        rewrite(session, (lessons) => {
          if (number < 1 || number > lessons.length) throw new UsageError(`The playbook has no lesson ${number}.`);
          return lessons.toSpliced(number - 1, 1);
        }),
      ),
    );

  playbook
    .command('history')
    .description('list its versions')
    .action(
      connected((session) =>
        showList(
          session,
          session.client.all('playbook.history', {}),
          'It has never changed.',
          {
            version: ({ version }) => version,
            time: ({ time }) => localTime(time),
            by: ({ by }) => by,
            mission: ({ mission }) => mission,
            lessons: ({ lessons }) => lessons.join(' | '),
          },
          { whole: true },
        ),
      ),
    );
}
