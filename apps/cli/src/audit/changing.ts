import type { Command } from 'commander';
import { examples } from '../arguments.js';
import { connected } from '../connection.js';
import { count, paint, warn } from '../output.js';

export function addChangingCommands(audit: Command, _program: Command): void {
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
