import type { Command } from 'commander';
import { examples } from '../arguments.js';
import { connected } from '../connection.js';
import { showList } from '../lists.js';

export function addToolCommands(program: Command): void {
  const tools = program
    .command('tool')
    .description('see and allow the tools that other services offer')
    .addHelpText('after', examples('muster tool list', 'muster tool trust order_status'));

  tools
    .command('list')
    .description('list them')
    .action(
      connected((session) =>
        showList(session, session.client.all('tool.list', {}), 'No service offers a tool.', {
          name: (tool) => tool.name,
          calls: (tool) => (tool.trusted ? 'run at once' : 'wait for you'),
          description: (tool) => tool.description,
        }),
      ),
    );

  const trust = (trusted: boolean): ReturnType<typeof connected<[string]>> =>
    connected(async ({ client, show }, name: string) => {
      show(
        await client.call('tool.trust', { name, trusted }),
        () => `Calls to ${name} now ${trusted ? 'run without' : 'wait for'} your approval.`,
      );
    });
  tools.command('trust').description('let its calls run without an approval').argument('<name>').action(trust(true));
  tools
    .command('distrust')
    .description('make its calls wait for an approval again')
    .argument('<name>')
    .action(trust(false));

  tools
    .command('withdraw')
    .description('remove one whose service is gone')
    .argument('<name>')
    .action(
      connected(async ({ client, show }, name: string) =>
        show(await client.call('tool.withdraw', { name }), () => `Withdrew ${name}.`),
      ),
    );
}
