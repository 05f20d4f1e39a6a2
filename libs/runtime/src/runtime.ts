import { setTimeout as delay } from 'node:timers/promises';
import type { Logger } from 'pino';
import { ACTIVE, GroupCommit, SHARDS, type CommitReport, type Store, type StreamRef } from '#lib/log';
import { isRefusal, Refusal, type Instant, type LogEvent, type StreamState } from '#lib/rules';
import type { Clock } from './clock.js';
import { Host, type Facilities, type StreamKind } from './host.js';
import { load } from './loading.js';
import type { Ownership } from './ownership.js';
import { Projector } from './projector.js';
import type { ReadModels } from './rows.js';

type AnyKind = StreamKind<StreamState, unknown, unknown>;
type AnyHost = Host<StreamState, unknown, unknown>;

export interface RuntimeOptions {
  store: Store;
  ownership: Ownership;
  clock: Clock;
  logger: Logger;
  /** How long a stream stays in memory with nothing to do, in milliseconds. */
  idleTime?: number;
  onCommit?: (commit: CommitReport) => void;
}

const TICK = 500;
const MOST_IDLE_HOSTS = 500;
const LOADS_AT_ONCE = 8;

/** This node does not hold the stream's shard. Nothing was done, so the request can go to the node that does. */
export function notHere(): Refusal {
  return new Refusal('unavailable', 'This team is moving to another node. Try again.', { moved: true });
}

/** Hosts the streams that have work, and lets go of those that have none. */
export class Runtime {
  readonly facilities: Facilities;
  private readonly kinds = new Map<string, AnyKind>();
  private readonly hosts = new Map<string, AnyHost>();
  /** Streams that are being loaded or unloaded. A request waits for that to end. */
  private readonly moving = new Map<string, Promise<unknown>>();
  /** Streams that may have work, and could not be loaded yet. */
  private readonly owed = new Map<string, StreamRef>();
  private readonly unscanned = new Set<number>();
  private readonly leaving = new Set<number>();
  private readonly subscribers = new Set<(stream: StreamRef, events: LogEvent[]) => void>();
  private readonly stopping = new AbortController();
  private ticking: Promise<void> | undefined;

  constructor(private readonly options: RuntimeOptions) {
    const { store, logger } = options;
    this.facilities = {
      ...options,
      commits: new GroupCommit(store, options.onCommit),
      projector: new Projector(store, logger),
      publish: (stream, events) => this.subscribers.forEach((subscriber) => subscriber(stream, events)),
      dropped: (stream, fenced) => {
        this.hosts.delete(stream.id);
        this.owed.set(stream.id, stream);
        void this.move(stream, fenced);
      },
    };
  }

  get loadedStreams(): number {
    return this.hosts.size;
  }

  get shardsHeld(): number {
    return Array.from({ length: SHARDS }).filter((_, shard) => this.options.ownership.holds(shard)).length;
  }

  /** The stream's host, if it is in memory. */
  loaded<State extends StreamState, Inputs, Events>(stream: StreamRef): Host<State, Inputs, Events> | undefined {
    return this.hosts.get(stream.id) as Host<State, Inputs, Events> | undefined;
  }

  async register<State extends StreamState, Inputs, Events>(kind: StreamKind<State, Inputs, Events>): Promise<void> {
    this.kinds.set(kind.rules.kind, kind as unknown as AnyKind);
    await this.facilities.projector.adopt(kind.rules.kind, kind.readModels as ReadModels);
  }

  /** Hears the events of every stream on this node, once they are durable. */
  subscribe(subscriber: (stream: StreamRef, events: LogEvent[]) => void): () => void {
    this.subscribers.add(subscriber);
    return () => this.subscribers.delete(subscriber);
  }

  /** The stream's host, loaded if need be. Use it at once: it is only kept while it has work. */
  async host<State extends StreamState, Inputs, Events>(stream: StreamRef): Promise<Host<State, Inputs, Events>> {
    for (;;) {
      if (!this.options.ownership.holds(stream.shard)) throw notHere();
      const host = this.hosts.get(stream.id);
      if (host) {
        host.usedAt = performance.now();
        return host as unknown as Host<State, Inputs, Events>;
      }
      if (this.leaving.has(stream.shard)) throw notHere();
      await (this.moving.get(stream.id) ?? this.move(stream, this.load(stream)));
    }
  }

  /** Takes on shards: every stream in them that has work due is loaded. */
  gain(shards: number[]): void {
    for (const shard of shards) {
      this.leaving.delete(shard);
      this.unscanned.add(shard);
    }
    this.ticking ??= this.tick();
    void this.wakeDue();
  }

  /** Drops the hosts of shards that another node may already have taken. */
  lose(shards: number[]): void {
    for (const host of this.hostsIn(shards)) {
      this.hosts.delete(host.stream.id);
      host.close(new Refusal('unavailable', 'This node lost the team. Try again with the same idempotency key.'));
    }
  }

  /** Lets the calls in flight finish, for up to `grace` milliseconds, and leaves the shards' streams in good order. */
  async release(shards: number[], grace: number): Promise<void> {
    for (const shard of shards) this.leaving.add(shard);
    await Promise.allSettled(this.moving.values());
    const patience = new AbortController();
    const timeUp = delay(grace, undefined, { signal: patience.signal }).catch(() => undefined);
    await Promise.all(
      this.hostsIn(shards).map(async (host) => {
        await Promise.race([host.worker.drain(), timeUp]);
        await this.unload(host);
      }),
    );
    patience.abort();
  }

  /** Takes a stream out of memory, runs `change` on what is stored of it, and only then lets it be loaded again. */
  async offline<T>(stream: StreamRef, change: () => Promise<T>): Promise<T> {
    for (let host; (host = this.hosts.get(stream.id)) ?? this.moving.has(stream.id);) {
      await (host ? this.unload(host) : this.moving.get(stream.id)?.catch(() => undefined));
    }
    if (!this.options.ownership.holds(stream.shard)) throw notHere();
    this.owed.set(stream.id, stream);
    return this.move(stream, change());
  }

  /** Resolves when the read models of the account's streams on this node have caught up. */
  async projected(account: string): Promise<void> {
    const hosts = [...this.hosts.values()].filter((host) => host.stream.account === account);
    await Promise.all(hosts.map((host) => host.projected()));
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.ticking;
    await Promise.allSettled(this.moving.values());
    this.lose([...this.hosts.values()].map((host) => host.stream.shard));
    await this.facilities.projector.close();
  }

  private hostsIn(shards: number[]): AnyHost[] {
    const wanted = new Set(shards);
    return [...this.hosts.values()].filter((host) => wanted.has(host.stream.shard));
  }

  private move<T>(stream: StreamRef, work: Promise<T>): Promise<T> {
    const moving = work.finally(() => this.moving.get(stream.id) === moving && this.moving.delete(stream.id));
    this.moving.set(stream.id, moving);
    moving.catch(() => undefined);
    return moving;
  }

  private async load(stream: StreamRef): Promise<void> {
    const { store, ownership, logger } = this.options;
    const kind = this.kinds.get(stream.kind);
    if (!kind) throw new Refusal('damaged', `This version of Muster has no streams of the kind ${stream.kind}.`);
    const epoch = ownership.epoch(stream.shard);
    const loaded = await load(store, kind.rules, stream).catch((error: unknown) => {
      logger.error({ err: error, stream: stream.id }, 'Could not load a stream.');
      throw error;
    });
    // Another node may have written in between.
    if (epoch !== ownership.epoch(stream.shard) || !ownership.holds(stream.shard)) return;
    const host = new Host(stream, kind, loaded, this.facilities);
    this.hosts.set(stream.id, host);
    host.start();
  }

  /** Leaves the stream's row saying when it next has work, so that no node needs to look at it before then. */
  private unload(host: AnyHost): Promise<void> {
    const { stream, state, loaded, journal } = host;
    if (this.hosts.get(stream.id) !== host) return Promise.resolve();
    this.hosts.delete(stream.id);
    const park = async (): Promise<void> => {
      const { rules } = this.kinds.get(stream.kind) as AnyKind;
      await host.finish(notHere());
      const due = rules.recovery(state) ? ACTIVE : (rules.deadline(state)?.at ?? null);
      if (!journal.hasWritten && (!loaded.row || loaded.row.due === due)) return;
      const append = {
        stream,
        epoch: this.options.ownership.epoch(stream.shard),
        listing: { name: rules.name(state), due },
      };
      await new Promise((settle) => this.facilities.commits.request({ take: () => append, settle }));
    };
    // If this fails, the row still says that the stream is active, and it is loaded again.
    const parked = park().catch(() => void this.owed.set(stream.id, stream));
    return this.move(
      stream,
      parked.finally(() => host.close(notHere())),
    );
  }

  private async tick(): Promise<void> {
    const { signal } = this.stopping;
    while (await delay(TICK, true, { signal, ref: false }).catch(() => false)) {
      this.unloadIdle();
      await this.wakeDue();
    }
  }

  private unloadIdle(): void {
    const { clock, idleTime = 30_000 } = this.options;
    const soon = clock.now() + 4 * TICK;
    const isDueSoon = ({ stream, state }: AnyHost): boolean =>
      (this.kinds.get(stream.kind)?.rules.deadline(state)?.at ?? Infinity) < soon;
    const idle = [...this.hosts.values()]
      .filter((host) => host.isIdle && !isDueSoon(host))
      .sort((a, b) => b.usedAt - a.usedAt);
    for (const [rank, host] of idle.entries()) {
      const unused = performance.now() - host.usedAt;
      if (unused >= idleTime || (rank >= MOST_IDLE_HOSTS && unused > TICK)) void this.unload(host);
    }
  }

  private async wakeDue(): Promise<void> {
    const { store, ownership, clock, logger } = this.options;
    const shards = [...this.unscanned];
    this.unscanned.clear();
    const horizon: Instant = clock.now() + 2 * TICK;
    try {
      const due = await store.sql<StreamRef>`
        SELECT id, kind, account, shard FROM streams WHERE due >= ${shards.length > 0 ? ACTIVE : ACTIVE + 1} AND due <= ${horizon}`;
      for (const stream of due) if (!this.hosts.has(stream.id)) this.owed.set(stream.id, stream);
    } catch (error) {
      for (const shard of shards) this.unscanned.add(shard);
      if (!this.stopping.signal.aborted) logger.warn({ err: error }, 'Could not look for work that is due.');
      return;
    }
    const queue = [...this.owed.values()].values();
    const loadNext = async (): Promise<void> => {
      for (const stream of queue) {
        if (this.stopping.signal.aborted) return;
        this.owed.delete(stream.id);
        if (!ownership.holds(stream.shard)) continue;
        await this.host(stream).catch(
          (error: unknown) => isRefusal(error, 'damaged') || this.owed.set(stream.id, stream),
        );
      }
    };
    await Promise.all(Array.from({ length: LOADS_AT_ONCE }, loadNext));
  }
}
