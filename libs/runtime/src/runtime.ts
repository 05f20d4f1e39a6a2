import { setTimeout as delay } from 'node:timers/promises';
import type { Logger } from 'pino';
import { ACTIVE, GroupCommit, SHARDS, type CommitReport, type Store, type StreamRef } from '#lib/log';
import { Refusal, type LogEvent, type StreamState } from '#lib/rules';
import type { Clock } from './clock.js';
import type { Deliver } from './courier.js';
import { DueWork } from './due-work.js';
import { Host } from './host.js';
import { Hosts } from './hosts.js';
import type { Facilities, StreamKind } from './kind.js';
import { load } from './loading.js';
import type { Ownership } from './ownership.js';
import { Pacing } from './pacing.js';
import { Projector } from './projector.js';
import type { ReadModels } from './rows.js';

type AnyKind = StreamKind<StreamState, unknown, unknown>;
type AnyHost = Host<StreamState, unknown, unknown>;

export interface RuntimeOptions {
  store: Store;
  ownership: Ownership;
  clock: Clock;
  logger: Logger;
  deliver: Deliver;
  /** How long a stream stays in memory with nothing to do, in milliseconds. */
  idleTime?: number;
  /** Serves requests, but makes no calls and looks for no work. */
  passive?: boolean;
  onCommit?: (commit: CommitReport) => void;
}

const TICK = 500;
const MOST_IDLE_HOSTS = 500;

/** This node does not hold the stream's shard. Nothing was done, so the request can go to the node that does. */
export function notHere(): Refusal {
  return new Refusal('unavailable', 'This node is shutting down, or no longer holds the team. Try again.', {
    moved: true,
  });
}

/** Hosts the streams that have work, and lets go of those that have none. */
export class Runtime {
  readonly facilities: Facilities;
  readonly pacing = new Pacing();
  private readonly kinds = new Map<string, AnyKind>();
  private readonly hosts = new Hosts<AnyHost>();
  /** Streams that are being loaded or unloaded. A request waits for that to end. */
  private readonly moving = new Map<string, Promise<unknown>>();
  private readonly due: DueWork;
  /** Shards that start no new calls, because they are about to be handed over. */
  private readonly draining = new Set<number>();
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
      dropped: (stream, settled) => {
        this.hosts.delete(stream);
        this.due.owe(stream);
        void this.move(stream, settled);
      },
    };
    this.due = new DueWork(store, async (stream) => {
      const wanted =
        options.ownership.holds(stream.shard) && !this.leaving.has(stream.shard) && !this.hosts.get(stream);
      if (wanted && !this.stopping.signal.aborted) await this.host(stream);
    });
  }

  get loadedStreams(): number {
    return this.hosts.size;
  }

  get shardsHeld(): number {
    return Array.from({ length: SHARDS }).filter((_, shard) => this.options.ownership.holds(shard)).length;
  }

  /** The stream's host, if it is in memory. */
  loaded<State extends StreamState, Inputs, Events>(stream: StreamRef): Host<State, Inputs, Events> | undefined {
    return this.hosts.get(stream) as Host<State, Inputs, Events> | undefined;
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
      const host = this.hosts.get(stream);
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
      this.draining.delete(shard);
      this.leaving.delete(shard);
    }
    this.due.scan(shards);
    if (this.options.passive) return;
    this.ticking ??= this.tick();
    void this.wakeDue();
  }

  /** Drops the hosts of shards that another node may already have taken. */
  lose(shards: number[]): void {
    for (const host of shards.flatMap((shard) => this.hosts.in(shard))) {
      this.hosts.delete(host.stream);
      host.close(new Refusal('unavailable', 'This node lost the team. Try again with the same idempotency key.'));
    }
  }

  loadedIn(shard: number): number {
    return this.hosts.in(shard).length;
  }

  /** How many of the shard's streams have calls in flight. */
  busyIn(shard: number): number {
    return this.hosts.in(shard).filter((host) => host.worker.busy).length;
  }

  /**
   * Waits up to `grace` milliseconds for the shard's calls in flight, and leaves its streams in good order. Requests are
   * served meanwhile. If calls remain and it `mustGo`, they are aborted; otherwise the shard is kept, and this is false.
   */
  async release(shard: number, grace: number, mustGo: () => boolean): Promise<boolean> {
    this.draining.add(shard);
    const patience = new AbortController();
    const timeUp = delay(grace, false, patience).catch(() => false);
    const quiet = await Promise.race([Promise.all(this.hosts.in(shard).map((host) => host.worker.pause())), timeUp]);
    patience.abort();
    if (!quiet && !mustGo()) {
      this.draining.delete(shard);
      for (const host of this.hosts.in(shard)) host.worker.resume();
      return false;
    }
    this.leaving.add(shard);
    await Promise.allSettled(this.moving.values());
    await Promise.all(this.hosts.in(shard).map((host) => this.unload(host)));
    return true;
  }

  /** Takes a stream out of memory, runs `change` on what is stored of it, and only then lets it be loaded again. */
  async offline<T>(stream: StreamRef, change: () => Promise<T>): Promise<T> {
    for (let host; (host = this.hosts.get(stream)) ?? this.moving.has(stream.id);) {
      await (host ? this.unload(host) : this.moving.get(stream.id)?.catch(() => undefined));
    }
    if (!this.options.ownership.holds(stream.shard)) throw notHere();
    this.due.owe(stream);
    return this.move(stream, change());
  }

  /**
   * Resolves when the read models hold what the account's streams, or those of one kind, had committed before this node
   * took them on. After a crash, a restore or an upgrade, a read that spans streams would otherwise miss some of it.
   */
  recovered(account: string, kind?: string): Promise<void> {
    return this.due.recover((stream) => stream.account === account && stream.kind === (kind ?? stream.kind));
  }

  /** Resolves when the read models of the account's streams on this node have caught up. */
  async projected(account: string): Promise<void> {
    const hosts = this.hosts.all().filter((host) => host.stream.account === account);
    await Promise.all(hosts.map((host) => host.projected()));
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.ticking;
    await Promise.allSettled(this.moving.values());
    this.lose([...Array(SHARDS).keys()]);
    await this.facilities.projector.close();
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
    const host = new Host(stream, kind, loaded, this.facilities);
    // The last host may have died between a commit and its read models, and a new one shows all of the log at once.
    await host.projected().catch(() => undefined);
    // Another node may have written in between.
    if (epoch !== ownership.epoch(stream.shard) || !ownership.holds(stream.shard)) return host.close(notHere());
    this.hosts.add(host);
    if (this.options.passive || this.draining.has(stream.shard)) void host.worker.pause();
    host.start();
  }

  /** Leaves the stream's row saying when it next has work, so that no node needs to look at it before then. */
  private unload(host: AnyHost): Promise<void> {
    const { stream, state, loaded, journal } = host;
    if (this.hosts.get(stream) !== host) return Promise.resolve();
    this.hosts.delete(stream);
    const park = async (): Promise<void> => {
      const { rules } = this.kinds.get(stream.kind) as AnyKind;
      host.worker.leave();
      await host.finish(notHere());
      const due =
        rules.recovery(state) || rules.outbox(state).length > 0 ? ACTIVE : (rules.deadline(state)?.at ?? null);
      if (!journal.hasWritten && (!loaded.row || loaded.row.due === due)) return;
      const append = {
        stream,
        epoch: this.options.ownership.epoch(stream.shard),
        listing: { name: rules.name(state), due },
      };
      await new Promise((settle) => this.facilities.commits.request({ take: () => append, settle }));
    };
    // If this fails, the row still says that the stream is active, and it is loaded again.
    const parked = park().catch(() => this.due.owe(stream));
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
    const now = performance.now();
    const idle = this.hosts.all().filter((host) => host.isIdle);
    if (idle.length > MOST_IDLE_HOSTS) idle.sort((a, b) => b.usedAt - a.usedAt);
    for (const [rank, host] of idle.entries()) {
      const unused = now - host.usedAt;
      const isSpare = unused >= idleTime || (rank >= MOST_IDLE_HOSTS && unused > TICK);
      if (isSpare && !isDueSoon(host)) void this.unload(host);
    }
  }

  private async wakeDue(): Promise<void> {
    const { clock, logger } = this.options;
    await this.due
      .wake(clock.now() + 2 * TICK)
      .catch((error: unknown) => logger.debug({ err: error }, 'Could not look for work that is due.'));
  }
}
