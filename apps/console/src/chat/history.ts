import type { ListMessages, MessagePage, MessageView, WireEvent } from '#lib/client';
import { api } from '../api/session.js';

const MESSAGES = 40;
const WINDOW = 1000;
/** How many windows are read for one message, while its chain stays open and other threads fill the log. */
const MOST_WINDOWS = 3;

/** Picks a thread's events from a team's. Most name only their chain, so it learns which chains are the thread's. */
export class ThreadFilter {
  private readonly chains = new Set<number>();

  constructor(private readonly thread: string) {}

  learn(chain: number): void {
    this.chains.add(chain);
  }

  knows(chain: number): boolean {
    return this.chains.has(chain);
  }

  takes({ chain, data }: WireEvent): boolean {
    const thread = 'thread' in data ? data.thread : undefined;
    if (chain === null) return thread === this.thread;
    if (thread === this.thread) this.chains.add(chain);
    if (!this.chains.has(chain)) return false;
    return thread === undefined || thread === this.thread;
  }
}

function listMessages(page: Omit<ListMessages, 'thread'>, thread: string, signal: AbortSignal): Promise<MessagePage> {
  const [kind, name = '', session] = thread.split('/');
  if (kind === '@bot' || kind === '@session')
    return api().call('bot.messages', { ...page, agent: name, session }, { signal });
  if (kind === '@room') return api().call('room.messages', { ...page, room: name }, { signal });
  return api().call('message.list', { ...page, thread }, { signal });
}

/** Where the reading of a chain was broken off, because much else lies between its events. */
export interface Gap {
  chain: number;
  after: number;
}

export interface HistoryPage {
  messages: MessageView[];
  events: WireEvent[];
  gaps: Gap[];
  next: string | null;
}

/**
 * A page of messages, with the events around them that say what each led to. The work is bounded by the size of the
 * page: the stretches of the log between its messages are skipped, and those within a chain are given as gaps.
 */
export async function readPage(
  team: string,
  thread: string,
  after: string | undefined,
  signal: AbortSignal,
): Promise<HistoryPage> {
  const { items: messages, next } = await listMessages({ team, after, latest: true, limit: MESSAGES }, thread, signal);
  const filter = new ThreadFilter(thread);
  for (const { chain } of messages) filter.learn(chain);
  const events: WireEvent[] = [];
  const gaps: Gap[] = [];
  /** The chains that have not been read to their end, and have no gap yet. */
  const unfinished = new Set(messages.map(({ chain }) => chain));
  let through = 0;
  const skipTo = (seq: number): void => {
    if (seq <= through) return;
    for (const chain of unfinished)
      if (chain <= seq && unfinished.delete(chain)) gaps.push({ chain, after: Math.max(through, chain - 1) });
    through = seq;
  };
  for (const message of messages) {
    if (message.id < through) continue;
    const start = Math.max(message.chain - 1, message.id - WINDOW / 2);
    // What comes before a page's first message belongs to the next page.
    if (next !== null && message === messages[0]) through = start;
    else skipTo(start);
    for (let windows = 0; windows < MOST_WINDOWS; windows++) {
      const page = await api().call('event.list', { team, after: through, limit: WINDOW }, { signal });
      for (const event of page.items as WireEvent[]) {
        if (filter.takes(event)) events.push(event);
        if (event.type === 'chain.ended') unfinished.delete(event.chain ?? 0);
      }
      through = page.next ?? Infinity;
      if (page.next === null || (through > message.id && !unfinished.has(message.chain))) break;
    }
  }
  skipTo(Infinity);
  return { messages, events, gaps, next };
}

/** The rest of a chain's events, however much of the log they are spread over. */
export async function readGap(team: string, thread: string, { chain, after }: Gap): Promise<WireEvent[]> {
  const filter = new ThreadFilter(thread);
  filter.learn(chain);
  const events: WireEvent[] = [];
  for await (const event of api().all('event.list', { team, after, limit: WINDOW }) as AsyncIterable<WireEvent>) {
    if (event.chain !== chain) continue;
    if (filter.takes(event)) events.push(event);
    if (event.type === 'chain.ended') break;
  }
  return events;
}
