import { Option, type Command } from 'commander';
import type { AddWebhook, ListWebhookMessages } from '#lib/client';
import { examples, textFrom } from '../arguments.js';
import { connected } from '../connection.js';
import { localTime, showList } from '../lists.js';
import { count, oneLine, shownOnce } from '../output.js';

const EVENTS = ['chain.ended', 'routine.finished', 'approval.requested', 'attention.requested'];

export function addWebhookCommands(program: Command): void {
  const webhooks = program
    .command('webhook')
    .description('have results, approvals and what needs you sent to a URL')
    .addHelpText(
      'after',
      examples(
        'muster webhook add shop https://shop.example/muster --team support --events chain.ended',
        'muster webhook add alerts - --slack < slack-url.txt',
        'muster webhook messages shop --status failed',
      ),
    );

  webhooks
    .command('add <name>')
    .argument('<url>', 'or - to read it from standard input, which keeps a secret one out of the shell history')
    .description('add a webhook, and print the key that verifies its messages once')
    .option('--slack', 'send {"text": …}, as Slack takes it, in place of signed JSON')
    .addOption(new Option('--events <types...>', 'only these').choices(EVENTS))
    .option('--team <team>', "only this team's")
    .action(
      connected(
        async (
          { client, show },
          name: string,
          url: string,
          { slack, ...only }: Pick<AddWebhook, 'events' | 'team'> & { slack?: true },
        ) => {
          const format = slack && 'slack';
          const added = await client.call('webhook.add', { name, url: (await textFrom(url)).trim(), format, ...only });
          const done = `Added ${name} for ${added.origin}. Try it with: muster webhook test ${name}`;
          show(added, () => (added.secret ? shownOnce(done, 'Its signing key', added.secret) : oneLine(done)));
        },
      ),
    );

  webhooks
    .command('list')
    .description('list the webhooks')
    .action(
      connected((session) =>
        showList(session, session.client.all('webhook.list', {}), 'No webhooks.', {
          name: (line) => line.name,
          to: (line) => line.origin,
          format: (line) => line.format,
          team: (line) => line.team ?? 'all',
          pending: (line) => line.pending,
          failed: (line) => line.failed,
          events: ({ events }) => (events.length === EVENTS.length ? 'all' : events.join(', ')),
        }),
      ),
    );

  webhooks
    .command('test <name>')
    .description('send a test message now')
    .action(
      connected(async ({ client, show }, name: string) => {
        const outcome = await client.call('webhook.test', { name });
        show(outcome, () => (outcome.delivered ? 'Delivered.' : oneLine(`Not delivered. ${outcome.error}`)));
        if (!outcome.delivered) process.exitCode = 1;
      }),
    );

  webhooks
    .command('messages <name>')
    .description("list a webhook's messages of the last seven days, and why they failed")
    .addOption(new Option('--status <status>', 'only these').choices(['pending', 'delivered', 'failed']))
    .action(
      connected((session, name: string, options: Pick<ListWebhookMessages, 'status'>) =>
        showList(session, session.client.all('webhook.messages', { name, ...options }), 'No messages.', {
          time: (line) => localTime(line.time),
          team: (line) => line.team,
          event: (line) => `${line.seq} ${line.type}`,
          status: (line) => line.status,
          attempts: (line) => line.attempts,
          next: (line) => localTime(line.next_attempt ?? null),
          error: (line) => line.error,
        }),
      ),
    );

  webhooks
    .command('retry <name>')
    .description('try now every message whose last attempt failed')
    .action(
      connected(async ({ client, show }, name: string) => {
        const retry = await client.call('webhook.retry', { name });
        show(retry, () => `${count(retry.messages, 'message')} will be sent again.`);
      }),
    );

  webhooks
    .command('remove <name>')
    .description('remove a webhook, with the messages that it has not been sent yet')
    .action(
      connected(async ({ client, show }, name: string) =>
        show(await client.call('webhook.remove', { name }), () => `Removed ${name}.`),
      ),
    );
}
