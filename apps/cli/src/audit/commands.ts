import type { Command } from 'commander';
import { examples } from '../arguments.js';
import { addChangingCommands } from './changing.js';
import { addProvingCommands } from './proving.js';
import { addReadingCommands } from './reading.js';

export function addAuditCommands(program: Command): void {
  const audit = program
    .command('audit')
    .description("read, explain, prove and replay a team's history")
    .addHelpText(
      'after',
      examples(
        'muster audit log newsroom',
        'muster audit why newsroom 42',
        'muster audit replay newsroom --set limits.depth=2',
        'muster audit export newsroom > newsroom.jsonl',
        'muster audit verify --file newsroom.jsonl',
      ),
    );
  addReadingCommands(audit);
  addProvingCommands(audit);
  addChangingCommands(audit, program);

  program
    .command('test')
    .helpGroup('Work with teams:')
    .description('run teams against scripted or recorded answers, and check what they do')
    .argument('<files...>', 'test files')
    .addHelpText('after', examples('muster test examples/newsroom.test.yaml'))
    .action(async (files: string[], _, command: Command) => {
      await (await import('./team-tests/report.js')).testFiles(command, files);
    });

  program
    .command('backup')
    .helpGroup('Set up:')
    .description('copy the whole installation into one file, also while a server runs')
    .argument('<file>', 'the file to write, or - for standard output')
    .option('--force', 'replace the file if it exists')
    .option('--no-files', "leave out the teams' workspaces")
    .addHelpText('after', examples('muster backup muster-backup.gz'))
    .action(async (file: string, options: { force?: boolean; files: boolean }, command: Command) => {
      await (await import('./backup.js')).backUp(command, file, options);
    });

  program
    .command('restore')
    .helpGroup('Set up:')
    .description('fill an empty data folder or Postgres database from a backup')
    .argument('<file>', 'the backup, or - for standard input')
    .option('--no-files', "leave out the teams' workspaces")
    .addHelpText(
      'after',
      examples(
        'muster restore muster-backup.gz --data new-folder',
        'MUSTER_DATABASE_URL=postgres://… MUSTER_SECRET=… muster restore muster-backup.gz',
      ),
    )
    .action(async (file: string, { files }: { files: boolean }, command: Command) => {
      await (await import('./backup.js')).restoreFrom(command, file, files);
    });
}
