import type { Command } from 'commander';
import { examples } from '../arguments.js';
import { connected } from '../connection.js';
import { UsageError } from '../failure.js';
import { count, oneLine, paint, quoted, warn } from '../output.js';
import { POINT } from './reading.js';

export function addChangingCommands(audit: Command, program: Command): void {
  audit
    .command('fork')
    .description('a new, paused team that goes on from a point of another')
    .argument('<team>')
    .argument('<new>', 'a name that no team has had')
    .option('--at <point>', `${POINT} (default: now)`)
    .addHelpText('after', examples('muster audit fork newsroom --at 42 newsroom-b'))
    .action(
      connected(async ({ client, show }, from: string, team: string, { at }: { at?: string }) => {
        const forked = await client.call('audit.fork', { team, from, at });
        const [name, file] = [quoted(team), quoted(`${team}.yaml`)];
        show(forked, () =>
          [
            `${paint('green', '✓')} ${oneLine(team)} is ${oneLine(from)} as it was after event ${forked.at}, and is paused.`,
            'To try another model or soul:',
            `  muster team export ${name} > ${file}`,
            `  muster team apply ${file}    ${paint('dim', '# once you have edited it')}`,
            `  muster team resume ${name}`,
          ].join('\n'),
        );
      }),
    );

  program.commands
    .find((command) => command.name() === 'team')
    ?.command('erase')
    .description('destroy a team and its log for good, leaving only a record of that')
    .argument('<team>')
    .option('--yes', 'confirm that this cannot be undone')
    .addHelpText('after', examples('muster team erase newsroom --yes'))
    .action(
      connected(async ({ client, show }, team: string, { yes }: { yes?: boolean }) => {
        if (!yes) {
          const keep = `To keep a copy first: muster audit export ${quoted(team)} --out FILE`;
          throw new UsageError(`This destroys the whole history of ${team}, for good. Add --yes to do it.\n${keep}`);
        }
        const erased = await client.call('team.erase', { team });
        show(erased, () =>
          [
            `Erased ${oneLine(team)}: ${count(erased.events, 'event')}, last hash ${erased.hash}.`,
            'Backups, exports and forks still have what they copied.',
          ].join('\n'),
        );
      }),
    );

  audit
    .command('rebuild')
    .description('drop snapshots and read models, and build them again from the log')
    .argument('[team]', 'default: every team of every account')
    .addHelpText('after', examples('muster audit rebuild'))
    .action(
      connected(async ({ client, show }, team: string | undefined) => {
        const total = { streams: 0, events: 0, elsewhere: 0, damaged: [] as string[] };
        if (team !== undefined) Object.assign(total, { streams: 1 }, await client.call('team.rebuild', { team }));
        for (let after: string | null | undefined; team === undefined && after !== null;) {
          const done = await client.call('audit.rebuild', { after });
          for (const counter of ['streams', 'events', 'elsewhere'] as const) total[counter] += done[counter];
          total.damaged.push(...done.damaged);
          after = done.next;
        }
        const { streams, events, elsewhere, damaged } = total;
        show(
          total,
          () => `${paint('green', '✓')} Rebuilt from ${count(streams, 'log')} with ${count(events, 'event')}.`,
        );
        for (const flaw of damaged) warn(`Left as it was: ${flaw}`);
        if (elsewhere > 0)
          warn(`Other nodes hold ${count(elsewhere, 'more log')}. Run this with MUSTER_URL set to each.`);
        if (damaged.length + elsewhere > 0) process.exitCode = 1;
      }),
    );
}
