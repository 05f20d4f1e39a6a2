import type { Command } from 'commander';
import { examples } from '../arguments.js';
import { connected } from '../connection.js';
import { showList } from '../lists.js';

export function addToolCommands(program: Command): void {
  const tools = program
    .command('tool')
    .description('see and allow the tools that other services and MCP servers offer')
    .addHelpText(
      'after',
      examples(
        'muster tool list',
        'muster tool trust order_status',
        'muster tool trust --team research notes_search_nodes notes_read_graph',
      ),
    );

  tools
    .command('list')
    .description('list them')
    .action(
      connected((session) =>
        showList(session, session.client.all('tool.list', {}), 'No service or MCP server offers a tool.', {
          team: (tool) => tool.team,
          name: (tool) => tool.name,
          calls: (tool) => (tool.trusted ? 'run at once' : 'wait for you'),
          description: (tool) => tool.description,
        }),
      ),
    );

  for (const [verb, trusted, description] of [
    ['trust', true, 'let their calls run without an approval'],
    ['distrust', false, 'make their calls wait for an approval again'],
  ] as const) {
    tools
      .command(verb)
      .description(description)
      .argument('<name...>', 'tools, or an MCP server for all the tools that it has now')
      .option('--team <team>', 'for MCP tools: their team')
      .action(
        connected(async ({ client, show }, names: string[], { team }: { team?: string }) => {
          for (const name of names) await client.call('tool.trust', { team, name, trusted });
          show(
            { ok: true },
            () => `Calls to ${names.join(', ')} now ${trusted ? 'run without' : 'wait for'} your approval.`,
          );
        }),
      );
  }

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
