import type { Command } from 'commander';
import { examples, wholeNumber } from '../arguments.js';
import { connected } from '../connection.js';
import { localTime } from '../lists.js';
import { facts, table } from '../output.js';

export function addDeliveryCommands(program: Command): void {
  const deliveries = program
    .command('delivery')
    .description('see what bots have sent each other with message_agent')
    .addHelpText(
      'after',
      examples('muster delivery list', 'muster delivery list newsroom --open', 'muster delivery get newsroom 41'),
    );

  deliveries
    .command('list')
    .description("list what a team's members have sent, the latest first")
    .argument('[team]', "the senders' team", 'default')
    .option('--open', 'only those that still wait')
    .option('--limit <count>', 'how many, up to 1000', wholeNumber, 50)
    .action(
      connected(async ({ client, show }, team: string, options: { open?: boolean; limit: number }) => {
        const page = await client.call('delivery.list', { team, ...options });
        const rows = page.items.map(({ id, time, from, to, status, text }) => [
          String(id),
          localTime(time),
          from,
          to,
          status,
          text,
        ]);
        show(page, () => table(['id', 'sent', 'from', 'to', 'status', 'text'], rows, 'No deliveries.'));
      }),
    );

  deliveries
    .command('get')
    .description('show a delivery, and its reply or failure')
    .argument('<team>', "the sender's team")
    .argument('<id>', "the delivery's number", wholeNumber)
    .action(
      connected(async ({ client, show }, team: string, delivery: number) => {
        const view = await client.call('delivery.get', { team, delivery });
        const { from, to, time, chain, status, reason, text, reply } = view;
        show(view, () => facts({ from, to, sent: localTime(time), chain: String(chain), status, reason, text, reply }));
      }),
    );
}
