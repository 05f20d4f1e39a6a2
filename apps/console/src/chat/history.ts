import type { ListMessages, MessagePage, MessageView, WireEvent } from '#lib/client';
import { api } from '../api/session.js';

const MESSAGES = 40;
const WINDOW = 1000;
/** How many windows are read for one message, while its chain stays open and other threads fill the log. */
const MOST_WINDOWS = 3;

/** Picks a thread's events from a team's. Most name only their chain, so it learns which chains are the thread's. */
export class ThreadFilter {
  readonly open = new Set<number>();
  private readonly chains = new Set<number>();

  constructor(private readonly thread: string) {}

  learn(chain: number): void {
    this.chains.add(chain);
  }

  knows(chain: number): boolean {
    return this.chains.has(chain);
  }

  takes({ type, chain, data }: WireEvent): boolean {
    const thread = 'thread' in data ? data.thread : undefined;
    if (chain === null) return thread === this.thread;
    if (thread === this.thread) this.chains.add(chain);
    if (!this.chains.has(chain)) return false;
    if (type === 'chain.ended') this.open.delete(chain);
    else this.open.add(chain);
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

export interface HistoryPage {
  messages: MessageView[];
  events: WireEvent[];
  next: string | null;
}

/**
 * A page of messages, with the events around them that say what each led to. The work is bounded by the size of the
 * page: the stretches of the log between its chains are skipped.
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
  let through = 0;
  for (const message of messages) {
    if (message.id < through) continue;
    through = Math.max(through, message.chain - 1, message.id - WINDOW / 2);
    for (let windows = 0; windows < MOST_WINDOWS; windows++) {
      const page = await api().call('event.list', { team, after: through, limit: WINDOW }, { signal });
      events.push(...(page.items as WireEvent[]).filter((event) => filter.takes(event)));
      through = page.next ?? Infinity;
      if (page.next === null || (through > message.id && !filter.open.has(message.chain))) break;
    }
  }
  return { messages, events, next };
}
