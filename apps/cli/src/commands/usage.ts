import { Option, type Command } from 'commander';
import type { ListUsage } from '#lib/client';
import { examples } from '../arguments.js';
import { connected } from '../connection.js';
import { pageFor, showList } from '../lists.js';
import { count, dollars } from '../output.js';

export function addUsageCommand(program: Command): void {
  program
    .command('usage')
    .description('sum up model calls, tokens and cost')
    .addOption(
      new Option('--by <what>', 'a line for each').choices(['team', 'agent', 'model', 'chain', 'day']).default('team'),
    )
    .option('--team <team>', "only this team's")
    .option('--from <day>', 'the first day (UTC) to count, such as 2027-01-31')
    .option('--to <day>', 'the last day to count')
    .addHelpText(
      'after',
      examples('muster usage --by model', 'muster usage --team newsroom --by day --from 2027-01-01'),
    )
    .action(
      connected((session, request: ListUsage) =>
        showList(
          session,
          session.client.all('usage.list', { ...request, ...pageFor(session) }),
          'No model calls.',
          {
            [request.by ?? 'team']: (line) => line.key,
            calls: (line) => line.calls,
            input: (line) => line.input_tokens,
            cached: (line) => line.cached_tokens,
            output: (line) => line.output_tokens,
            assumed: (line) => line.assumed_tokens,
            cost: (line) =>
              dollars(line.cost) + (line.unpriced_calls ? ` + ${count(line.unpriced_calls)} unpriced` : ''),
          },
          { whole: request.by === 'day' },
        ),
      ),
    );
}
