import type { Command } from 'commander';
import type { JsonObject } from '#lib/json';
import { examples, jsonObject, textFrom, wholeNumber } from '../arguments.js';
import { connected, warnIfUnserved, working } from '../connection.js';
import { askBot, BotChat } from '../conversation/bot-chat.js';
import { pageText, resultText, summaryLine } from '../conversation/narrator.js';
import { converse, watch } from '../conversation/watch.js';
import { UsageError } from '../failure.js';
import { downloadAttachments } from '../files/fetching.js';
import { attachments, attachOption } from '../files/sending.js';
import { localTime } from '../lists.js';
import { oneLine, quoted } from '../output.js';

export interface MessageOptions {
  thread?: string;
  to?: string;
  metadata?: JsonObject;
  outputSchema?: JsonObject;
}

export function withMessageOptions(command: Command, defaultThread: string): Command {
  return command
    .option('--thread <name>', `the conversation to post in (default: ${defaultThread})`)
    .option('--to <member>', 'wake this member, and ignore mentions in the text')
    .option('--metadata <json>', 'an object that every outside tool of the chain is given', jsonObject)
    .option('--output-schema <json>', 'a JSON Schema that the result must match', jsonObject);
}

export function addChatCommands(program: Command): void {
  const chat = program
    .command('chat')
    .description('talk to a bot or a team, and follow the chains of work that come of it')
    .addHelpText(
      'after',
      examples(
        'muster chat default',
        'muster chat newsroom/editor "What are you working on?"',
        'muster chat post newsroom "@researcher what is LFP?"',
        'muster chat post newsroom "Write the weekly digest" --no-watch',
        'muster chat watch newsroom 12',
        'muster chat read newsroom --thread run-5f3a9c1e',
        'muster chat read newsroom/editor',
      ),
    );

  chat
    .command('with <agent> [message]', { isDefault: true })
    .description('talk to a bot, given as name or team/name; the word "with" can be left out')
    .option('--session <name>', 'a plain session instead of its Bot Chat')
    .addOption(attachOption())
    .action(
      working(
        async (
          session,
          address: string,
          given: string | undefined,
          options: { session?: string; attach?: string[] },
        ) => {
          const bot = { ...(await session.client.call('agent.find', { address })), session: options.session };
          if (given === undefined && process.stdin.isTTY) return new BotChat(session.client, bot, options.attach).run();
          await askBot(session, bot, await textFrom(given ?? '-'), options.attach);
        },
      ),
    );

  withMessageOptions(chat.command('post <team> <message>'), 'main')
    .description('post a message (- reads standard input) and watch its chain')
    .addOption(attachOption())
    .option('--no-watch', 'return as soon as the message is stored')
    .action(
      connected(
        async (
          session,
          team: string,
          given: string,
          options: MessageOptions & { watch: boolean; attach?: string[] },
        ) => {
          const { watch: watching, outputSchema: output_schema, attach, ...rest } = options;
          const files = await attachments(session.client, attach);
          const message = { team, text: await textFrom(given), output_schema, attachments: files, ...rest };
          if (watching) return converse(session, message);
          const posted = await session.client.call('message.post', message);
          session.show(posted, () => `Posted. Follow it with: muster chat watch ${quoted(team)} ${posted.chain}`);
          warnIfUnserved(session);
        },
        ({ watch }) => watch === true,
      ),
    );

  chat
    .command('read <team>')
    .description("show the latest messages of a team's thread, or with team/name of a Bot Chat")
    .option('--thread <name>', "the team's conversation to read (default: main)")
    .option('--limit <count>', 'how many messages, up to 1000', wholeNumber, 50)
    .option('--before <cursor>', 'go on from where the last page ended')
    .option('--out <dir>', 'save the files that these messages carry')
    .action(
      connected(
        async (
          { client, show },
          team: string,
          options: { thread?: string; limit: number; before?: string; out?: string },
        ) => {
          const { thread = 'main', limit, before: after, out } = options;
          const bot = team.includes('/') && (await client.call('agent.find', { address: team }));
          if (bot && options.thread) throw new UsageError('--thread is for a team, and this names a bot.');
          const page = await (bot
            ? client.call('bot.messages', { ...bot, limit, after, latest: true })
            : client.call('message.list', { team, thread, limit, after, latest: true }));
          const saved =
            out === undefined ? [] : await downloadAttachments(client, bot ? bot.team : team, page.items, out);
          const said = pageText(page, ({ time, chain }) => localTime(time) + (chain ? ` · chain ${chain}` : ''));
          const text = [said, ...saved.map((path) => `Saved ${oneLine(path)}`)].join('\n');
          const others = `Each run has a thread of its own. To see them all: muster audit log ${quoted(team)}`;
          show(page, () => text || (bot ? 'No messages.' : `No messages in the thread ${quoted(thread)}. ${others}`));
        },
      ),
    );

  const ofChain = (name: string, description: string): Command =>
    chat
      .command(name)
      .description(description)
      .argument('<team>')
      .argument('<chain>', "the chain's number", wholeNumber);

  ofChain('watch', 'show a chain from its start until it ends; Ctrl-C leaves it running').action(
    working((session, team: string, chain: number) => watch(session, { team, chain })),
  );

  ofChain('status', "show a chain's status, result and usage")
    .option('--wait <seconds>', 'first wait up to this long for it to end', wholeNumber)
    .action(
      connected(
        async ({ client, show }, team: string, chain: number, { wait }: { wait?: number }) => {
          const view = await client.call('chain.get', { team, chain, wait });
          show(view, () => (view.result === null ? '' : `${resultText(view)}\n\n`) + summaryLine(view));
        },
        ({ wait }) => Boolean(wait),
      ),
    );

  ofChain('stop', 'cancel all that a chain has open').action(
    connected(async ({ client, show }, team: string, chain: number) =>
      show(await client.call('chain.stop', { team, chain }), () => `Stopped chain ${chain}.`),
    ),
  );
}
