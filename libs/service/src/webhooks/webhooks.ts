import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { StreamRef } from '#lib/log';
import { iso, isRefusal } from '#lib/rules';
import { accountSenders } from '../access/urls.js';
import { Feature } from '../feature.js';
import { collect, unreadStreams } from './collecting.js';
import { eventAt, hasTopic, newsOf, type News } from './news.js';
import { Outbox, type Message } from './outbox.js';
import { ANSWER_TIME, post, type Miss } from './posting.js';
import { Registry, type Hook } from './registry.js';

const TICK = 1000;
const TICKS_PER_SWEEP = 5;
/** A team stays active for half a minute after a crash, so a sweep of the idle ones seldom finds anything. */
const TICKS_PER_FULL_SWEEP = 300;
const TICKS_PER_PRUNING = 3600;
/** For each webhook, so that one that hangs holds up no other. */
const SENDS_AT_ONCE = 4;
/** How long a node that stops goes on sending. */
const LAST_CALL = 2000;

/**
 * Tells the accounts' webhooks what their teams' logs say. Events on this node make that prompt, and a sweep finds
 * whatever a crash or another node has left. Without a webhook, all that it does is look for one each second.
 */
export class Webhooks extends Feature {
  readonly registry = new Registry(this.parts.store, this.parts.options.secret);
  readonly outbox = new Outbox(this.parts.store);
  private readonly senderFor = accountSenders(ANSWER_TIME, this.parts.models.guard);
  private readonly stopping = new AbortController();
  private accounts = new Set<string>();
  private readonly unread = new Map<string, StreamRef>();
  /** The webhook of each attempt under way. */
  private readonly sending = new Map<Promise<void>, string>();
  private working: Promise<void> | undefined;
  private again = false;
  private ticking: Promise<void> | undefined;

  override start(): void {
    this.parts.runtime.subscribe((stream, events) => {
      if (!this.accounts.has(stream.account) || !events.some(hasTopic)) return;
      this.unread.set(stream.id, stream);
      this.work();
    });
    this.ticking = this.tick();
  }

  /** A result that came just before the end still goes out, which matters to a command that runs one chain. */
  override async close(): Promise<void> {
    const timer = setTimeout(() => this.stopping.abort(), LAST_CALL);
    while (this.working ?? this.sending.size > 0) await Promise.all([this.working, ...this.sending.keys()]);
    clearTimeout(timer);
    this.stopping.abort();
    await this.ticking;
  }

  /** There may be something new to send for this account. */
  wake(account: string): void {
    this.accounts.add(account);
    this.work();
  }

  test(hook: Hook): Promise<Miss | undefined> {
    const text = `This is a test of the webhook ${hook.name}.`;
    const timestamp = iso(this.parts.clock.now());
    return this.post(hook, `msg_${randomUUID()}`, { type: 'webhook.test', timestamp, data: { name: hook.name }, text });
  }

  private async tick(): Promise<void> {
    const { signal } = this.stopping;
    let ticks = 0;
    do await this.look(ticks++).catch((error: unknown) => this.complain(error));
    while (await delay(TICK, true, { signal, ref: false }).catch(() => false));
  }

  private async look(ticks: number): Promise<void> {
    const { store, cluster, clock } = this.parts;
    const rows = await store.sql<{ account: string }>`SELECT DISTINCT account FROM webhooks`;
    this.accounts = new Set(rows.map(({ account }) => account));
    if (rows.length === 0) return;
    if (ticks % TICKS_PER_PRUNING === 0) await this.outbox.prune(clock.now());
    if (ticks % TICKS_PER_SWEEP === 0)
      for (const stream of await unreadStreams(store, ticks % TICKS_PER_FULL_SWEEP === 0 ? 'all' : 'active'))
        if (cluster.ownership.holds(stream.shard)) this.unread.set(stream.id, stream);
    this.work();
  }

  /** One round at a time, and another if it was asked for meanwhile. */
  private work(): void {
    if (!this.ticking || this.stopping.signal.aborted) return;
    this.again = true;
    this.working ??= this.round()
      .catch((error: unknown) => this.complain(error))
      .finally(() => {
        this.working = undefined;
        if (this.again) this.work();
      });
  }

  private async round(): Promise<void> {
    const { store, clock } = this.parts;
    this.again = false;
    const streams = [...this.unread.values()];
    this.unread.clear();
    for (const stream of streams) {
      if (this.stopping.signal.aborted) return;
      // A damaged log is reported where it is loaded, and holds up no other team's news.
      await collect(store, stream, await this.registry.of(stream.account), clock.now()).catch((error: unknown) => {
        if (!isRefusal(error, 'damaged')) this.complain(error);
      });
    }
    for (const hook of await this.outbox.hooksWithWork(clock.now())) {
      const free = SENDS_AT_ONCE - [...this.sending.values()].filter((id) => id === hook.id).length;
      if (free > 0) for (const message of await this.outbox.take(hook, clock.now(), free)) this.begin(hook, message);
    }
  }

  private begin(hook: Hook, message: Message): void {
    const attempt = this.attempt(hook, message)
      .catch((error: unknown) => this.complain(error))
      .finally(() => {
        this.sending.delete(attempt);
        this.work();
      });
    this.sending.set(attempt, hook.id);
  }

  private async attempt(hook: Hook, message: Message): Promise<void> {
    const { store, clock } = this.parts;
    const { id, stream, team, seq, topic, event_time } = message;
    const event = await eventAt(store, stream, seq);
    const isThere = event && hasTopic(event) && event.type === topic && event.time === event_time;
    const news = isThere ? await newsOf(store, stream, team, event) : undefined;
    const miss = news ? await this.post(hook, id, news) : { error: 'Its team has been erased.', final: true };
    if (miss && this.stopping.signal.aborted) await this.outbox.handBack(message, clock.now());
    else await this.outbox.finish(message, miss, clock.now());
  }

  private async post(hook: Hook, id: string, news: News): Promise<Miss | undefined> {
    try {
      return await post(this.senderFor(hook.account), this.registry.open(hook), id, news, this.stopping.signal);
    } catch (error) {
      if (!isRefusal(error, 'conflict')) throw error;
      return { error: error.message };
    }
  }

  private complain(error: unknown): void {
    this.parts.logger.warn({ err: error }, 'Webhooks could not be served. They will be tried again.');
  }
}
