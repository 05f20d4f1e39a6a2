import { stat } from 'node:fs/promises';
import { MusterError, type AgentAddress, type MusterClient, type WireEvent } from '#lib/client';
import type { Session } from '../connection.js';
import { Failure, UsageError } from '../failure.js';
import { attachments } from '../files/sending.js';
import { collect, localTime } from '../lists.js';
import { oneLine, paint, print, warn } from '../output.js';
import { whenInterrupted } from '../signals.js';
import { askAbout } from './asking.js';
import { messageText, Narrator } from './narrator.js';
import { INTERRUPTED, Prompt } from './prompt.js';
import { follow, needsOf, watch } from './watch.js';

export interface Bot extends AgentAddress {
  session?: string;
}

const RECENT = 6;
const MOST_RECENT = 50;
const POLL_SECONDS = 30;

const HELP = `/compact       summarise the working context; the history stays
/new, /reset   the same in the Bot Chat; in a plain session, begin a new one
/attach FILE   send a file with your next message
/approvals     ask again about what you put off
/exit          leave, as do Ctrl-D and Ctrl-C
End a line with \\ to go on in the next. Ctrl-C stops an answer.`;

/** Sends one message and shows the answer. */
export async function askBot(session: Session, bot: Bot, text: string, paths?: string[]): Promise<void> {
  if (!text.trim()) throw new UsageError('The message is empty.');
  const { client } = session;
  const interrupted = whenInterrupted();
  const sent = await client.call('bot.send', { ...bot, text, attachments: await attachments(client, paths) });
  const { chain } = sent;
  if (chain === undefined) return session.show(sent, () => oneLine(`Go on with: --session ${sent.session}`));
  await watch(session, { team: bot.team, chain, isMine: true, withOneBot: true }, interrupted);
}

/** A conversation at the terminal, which also shows what reaches the bot from routines, other bots and other people. */
export class BotChat {
  private readonly prompt = new Prompt();
  /** Up to which event each of this terminal's own chains was shown. */
  private readonly shown = new Map<number, number>();
  private thread = '';
  private after = 0;

  constructor(
    private readonly client: MusterClient,
    private readonly bot: Bot,
    private readonly paths: string[] = [],
  ) {}

  async run(): Promise<void> {
    await this.open();
    for (let line; (line = await this.listen()) !== undefined;) {
      if (/^\/(exit|quit)$/.test(line.trim())) return;
      await this.take(line).catch((error: unknown) => {
        if (!(error instanceof MusterError || error instanceof Failure)) throw error;
        warn(error.message);
      });
    }
  }

  private async open(): Promise<void> {
    const { client, bot } = this;
    const { team, agent, session } = bot;
    const { avatar, name, title, thread } = await client.call('agent.get', { team, agent });
    const heading = [
      title,
      team !== 'default' && `team ${team}`,
      session && `session ${session}`,
      '/help for commands',
    ];
    const face = avatar.startsWith('data:') ? '' : `${avatar} `;
    print(`${paint('bold', oneLine(face + name))} ${paint('dim', oneLine(heading.filter(Boolean).join(' · ')))}`);

    this.after = (await client.call('team.get', { team })).seq;
    const contacts = await collect(
      session === undefined
        ? client.all('contact.list', { team, kind: 'bot' })
        : client.all('session.list', { team, agent }),
    );
    const { items } = await client.call('bot.messages', { ...bot, latest: true, limit: MOST_RECENT });
    // A session that has no message yet has no thread either.
    this.thread = session === undefined ? thread : (items[0]?.thread ?? '');
    const unread = contacts.find((contact) => contact.thread === this.thread)?.unread ?? 0;
    for (const item of items.filter(({ id }) => id <= this.after).slice(-Math.max(RECENT, unread)))
      print(`\n${messageText(item, localTime(item.time))}`);
    await this.markRead();
    await this.askAboutGates();
  }

  /** The next thing that the person types. Until then, it shows what happens in the conversation. */
  private async listen(): Promise<string | undefined> {
    for (print(); ;) {
      const done = new AbortController();
      const news = this.news(done.signal).finally(() => done.abort());
      const [line, events] = await Promise.all([this.prompt.read(done.signal).finally(() => done.abort()), news]);
      for (const event of events) if (event.type === 'message.posted') print(`${messageText(event.data)}\n`);
      if (events.length > 0) await this.markRead();
      if (events.some(({ type }) => type === 'approval.requested')) await this.askAboutGates();
      if (line !== INTERRUPTED) return line;
    }
  }

  private async news(signal: AbortSignal): Promise<WireEvent[]> {
    const isNews = ({ type, data, chain, seq }: WireEvent): boolean =>
      (type === 'message.posted' || type === 'approval.requested') &&
      data.thread === this.thread &&
      seq > (this.shown.get(chain ?? 0) ?? 0);
    while (!signal.aborted) {
      const request = { team: this.bot.team, after: this.after, limit: 500, wait: POLL_SECONDS };
      const items = await this.client.call('event.list', request, { signal }).then(
        (page) => page.items as WireEvent[],
        (error: unknown) => {
          // A server that restarts must not take with it what the person is typing. The client pauses between tries.
          if (signal.aborted || (error instanceof MusterError && error.code === 'unavailable')) return [];
          throw error;
        },
      );
      this.after = items.at(-1)?.seq ?? this.after;
      const news = items.filter(isNews);
      if (news.length > 0) return news;
    }
    return [];
  }

  private async take(line: string): Promise<void> {
    const [, command, rest = ''] = /^\/([a-z]+)(?:\s+(.*))?$/.exec(line.trim()) ?? [];
    if (command === 'help') return print(paint('dim', HELP));
    if (command === 'approvals') return this.askAboutGates();
    if (command === 'attach') return this.attach(rest);
    if (command && !rest && !['new', 'reset', 'compact'].includes(command))
      throw new UsageError(`There is no command /${command}. /help lists them.`);
    if (line.trim()) await this.send(line, command !== undefined && !rest);
  }

  /** Terminals quote or escape the name of a file that is dropped on them. */
  private async attach(given: string): Promise<void> {
    const path = /^(['"])(.*)\1$/.exec(given)?.[2] ?? given.replaceAll('\\ ', ' ');
    const found = await stat(path).catch(() => undefined);
    if (!found?.isFile()) throw new UsageError(`There is no file ${JSON.stringify(path)}.`);
    this.paths.push(path);
    print(paint('dim', `${oneLine(path)} goes with your next message.`));
  }

  private async send(text: string, isCommand: boolean): Promise<void> {
    const { client, bot } = this;
    const { team } = bot;
    const paths = isCommand ? [] : this.paths.splice(0);
    const { chain, thread, session } = await attachments(client, paths)
      .then((files) => client.call('bot.send', { ...bot, text, attachments: files }))
      .catch((error: unknown) => {
        if (paths.length > 0) warn('The message was not sent. Attach its files again.');
        throw error;
      });
    this.thread = thread;
    if (chain === undefined) {
      bot.session = session;
      return print(paint('dim', `This is now the session ${oneLine(session ?? '')}.`));
    }
    const narrator = new Narrator(0, true);
    const watched = { team, chain, isMine: true, oneTurn: true };
    const seen = await untilInterrupted((signal) => follow(client, watched, narrator, signal)).finally(() =>
      narrator.screen.wipe(),
    );
    this.shown.set(chain, seen.seq);
    await this.markRead();
    if (seen.ended || seen.turnsEnded > 0) return;
    const needs = await needsOf(client, team, seen);
    print(paint('yellow', needs.join('\n') || 'It waits for an earlier approval. Type /approvals.'));
  }

  private async askAboutGates(): Promise<void> {
    const {
      client,
      bot: { team },
    } = this;
    const gates = (await collect(client.all('approval.list', { team }))).filter(({ thread }) => thread === this.thread);
    for (const { id } of gates) await untilInterrupted((signal) => askAbout(client, team, id, signal));
  }

  private async markRead(): Promise<void> {
    if (this.thread) await this.client.call('thread.read', { team: this.bot.team, thread: this.thread });
  }
}

/** Here Ctrl-C ends what is going on, and not the conversation. */
async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interrupted = new AbortController();
  const abort = (): void => interrupted.abort();
  process.on('SIGINT', abort);
  return work(interrupted.signal).finally(() => process.off('SIGINT', abort));
}
