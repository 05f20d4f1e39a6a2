import type { ChainView, MessagePage, MessageView, TokenView, WireEvent } from '#lib/client';
import type { Outcome } from '#lib/team';
import { clip, count, dollars, jsonText, oneLine, paint, quoted, type Style } from '../output.js';
import { Screen, linesOf } from './screen.js';

type Message = Pick<MessageView, 'author' | 'text' | 'notice' | 'scripted'> & { attachments?: { name: string }[] };

const COLOURS: Style[] = ['cyan', 'magenta', 'green', 'blue', 'yellow'];
const SCRIPTED = 'These answers are scripted, not written by a model. "muster doctor" shows how to set one up.';

const NOT_WOKEN: Partial<Record<Outcome, string>> = {
  unknown: 'is not a member',
  self: 'named itself, which wakes nobody',
  no_edge: 'was not woken: there is no edge',
  over_limit: 'was not woken: too many mentions in one turn',
  too_deep: 'was not woken: the work was handed on too often',
  queue_full: 'was not woken: its queue is full',
};

const colours = new Map<string, Style>();

function speaker(name: string): string {
  if (name === 'user') return paint('bold', name);
  const colour = colours.get(name) ?? COLOURS[colours.size % COLOURS.length] ?? 'cyan';
  colours.set(name, colour);
  return paint('bold', paint(colour, oneLine(name)));
}

/** Only our own lines begin at the left edge, so a message cannot imitate another speaker. */
function body(text: string): string {
  return linesOf(text, 4)
    .map((line) => line && `  ${line}`)
    .join('\n');
}

export function messageText({ author, text, notice, scripted, attachments = [] }: Message, aside = ''): string {
  const files = attachments.map(({ name }) => `\n  ${paint('dim', `attached: ${oneLine(name)}`)}`).join('');
  const labels = [scripted && '(scripted)', aside].filter(Boolean).join(' ');
  return `${notice ? paint('yellow', 'muster') : speaker(author)}${labels && ` ${paint('dim', labels)}`}\n${body(text)}${files}`;
}

/** The latest messages of a conversation, after a line that says how to get earlier ones. */
export function pageText({ items, next }: MessagePage, asideOf: (message: MessageView) => string): string {
  const earlier = next ? [paint('dim', `For earlier messages, add --before ${quoted(next)}`)] : [];
  return [...earlier, ...items.map((item) => messageText(item, asideOf(item)))].join('\n\n');
}

export function resultText({ result }: ChainView): string {
  return `${paint('bold', 'Result')}\n${body(typeof result === 'string' ? result : jsonText(result, 2))}`;
}

export function summaryLine({ status, reason, usage }: ChainView): string {
  const { turns, input_tokens, cached_tokens, output_tokens, cost, unpriced_calls, scripted_calls } = usage;
  const figures = [
    count(turns, 'turn'),
    count(input_tokens + cached_tokens + output_tokens, 'token') +
      (cached_tokens ? ` (${count(cached_tokens)} cached)` : ''),
    dollars(cost) + (unpriced_calls ? ` and ${count(unpriced_calls, 'call')} of unknown price` : ''),
    ...(scripted_calls ? ['scripted'] : []),
  ];
  const colour = status === 'settled' ? 'green' : status === 'failed' ? 'red' : 'yellow';
  return `${reason ? `${paint(colour, oneLine(reason))}\n` : ''}${paint(colour, status)} · ${figures.join(' · ')}`;
}

function secondsUntil(until: number | undefined, event: WireEvent): number {
  return Math.max(0, Math.ceil(((until ?? 0) - Date.parse(event.time)) / 1000));
}

/** Tells the events of one chain as they happen. */
export class Narrator {
  readonly screen: Screen;
  private readonly agents = new Map<number, string>();
  private readonly failures = new Map<number, string>();
  private readonly summarised = new Set<number>();
  private lastText: string | undefined;
  private saidScripted = false;
  private afterMessage = false;

  /** Events up to `from` are only listened to. With one bot, who was woken goes without saying, and a draft has room. */
  constructor(
    private readonly from: number,
    private readonly withOneBot = false,
  ) {
    this.screen = new Screen(withOneBot ? 100 : undefined);
  }

  hear(token: TokenView): void {
    this.screen.add(token.call, token.text);
  }

  tell(event: WireEvent): void {
    if (event.type === 'turn.started') this.agents.set(event.seq, event.data.agent);
    if (event.seq <= this.from) return;
    if ('call' in event.data) this.screen.end(event.data.call);
    const turn = ('turn' in event.data && event.data.turn) || 0;
    const agent = this.agents.get(turn) ?? 'An agent';
    switch (event.type) {
      case 'message.posted':
        if (this.withOneBot && event.data.author === 'user') return;
        this.lastText = event.data.text;
        this.afterMessage = true;
        return this.screen.print(`\n${messageText(event.data)}`);
      case 'mention.recorded':
        return this.withOneBot ? undefined : this.mention(event);
      case 'call.started':
        return this.screen.begin(event.seq, agent);
      case 'model.answered':
        return this.answer(event.data);
      case 'tool.returned':
        return void this.failures.set(turn, event.data.result);
      case 'call.failed':
        return void this.failures.set(turn, event.data.message);
      case 'call.abandoned':
        return void this.failures.set(turn, 'The model did not answer in time.');
      case 'tool.finished': {
        const { tool, status, result = this.failures.get(turn) } = event.data;
        return status === 'ok' ? undefined : this.aside(`${agent}: ${tool} ${status}. ${result ?? ''}`, 'yellow');
      }
      case 'turn.held':
        if (event.data.reason !== 'retry') return;
        return this.aside(
          `${agent} tries again in ${secondsUntil(event.data.until, event)} s. ${this.failures.get(turn) ?? ''}`,
          'yellow',
        );
      case 'fallback.chosen':
        return this.aside(`${agent} falls back to ${event.data.model}`, 'yellow');
      case 'approval.requested':
        return this.aside(`${agent} needs approval ${event.seq} to call ${event.data.tool}`, 'yellow');
      case 'approval.decided':
        return this.aside(`approval ${event.data.approval}: ${event.data.decision}, by ${event.data.by}`);
      case 'room.opened':
        for (const { to, outcome } of event.data.mentions) {
          if (outcome === 'stopped') this.aside(`${to} is stopped until you name it again`, 'yellow');
          if (outcome === 'unknown') this.aside(`${to} has no seat here`, 'yellow');
        }
        return;
      case 'room.passed':
        return event.data.reason ? undefined : this.aside(`${event.data.seat} passes`);
      case 'delivery.ended':
        return event.data.status === 'silent' ? this.aside(`${event.data.to} had no reply`) : undefined;
      case 'transcript.compacted':
        return void this.summarised.add(turn);
      case 'turn.ended':
        return event.data.outcome === 'silent' && !this.summarised.has(turn)
          ? this.aside(`${agent} has nothing to add`)
          : undefined;
      default:
    }
  }

  /** The result is not repeated when it is the message just above. */
  conclude(chain: ChainView): void {
    if (this.withOneBot) return;
    if (chain.status === 'settled' && chain.result !== null && chain.result !== this.lastText)
      this.screen.print(`\n${resultText(chain)}`);
    this.screen.print(`\n${summaryLine(chain)}`);
  }

  private mention(event: Extract<WireEvent, { type: 'mention.recorded' }>): void {
    const { to, outcome, until } = event.data;
    const obstacle =
      outcome === 'deferred' ? `is woken in ${secondsUntil(until, event)} s, after the cooldown` : NOT_WOKEN[outcome];
    this.screen.print(paint(obstacle ? 'yellow' : 'dim', `→ ${oneLine(to)} ${obstacle ?? 'is woken'}`));
  }

  private answer({ agent, parts, scripted }: Extract<WireEvent, { type: 'model.answered' }>['data']): void {
    if (scripted && !this.saidScripted) this.screen.print(`\n${paint('yellow', linesOf(SCRIPTED, 2).join('\n'))}`);
    this.saidScripted ||= scripted ?? false;
    for (const part of parts) {
      if (part.type !== 'tool') continue;
      const call = oneLine(`${agent} calls ${part.name} ${JSON.stringify(part.arguments).slice(0, 1000)}`);
      this.aside(clip(call, (process.stdout.columns || 160) - 3));
    }
  }

  private aside(text: string, style: Style = 'dim'): void {
    this.screen.print(`${this.afterMessage ? '\n' : ''}${paint(style, `· ${oneLine(text).trimEnd()}`)}`);
    this.afterMessage = false;
  }
}
