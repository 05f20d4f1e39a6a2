import type { Logger } from 'pino';
import {
  freeze,
  saveSnapshot,
  type AppendOutcome,
  type Blob,
  type GroupCommit,
  type Head,
  type ReadTable,
  type Store,
  type StreamRef,
} from '#lib/log';
import {
  Refusal,
  type EventOf,
  type InputOf,
  type Instant,
  type LogEvent,
  type Rules,
  type Seq,
  type StreamState,
} from '#lib/rules';
import { Checkpoint } from './checkpoint.js';
import type { Clock } from './clock.js';
import { Courier, type Deliver } from './courier.js';
import { Journal } from './journal.js';
import type { Loaded } from './loading.js';
import { lookUp, type Range } from './log-index.js';
import type { Ownership } from './ownership.js';
import type { Projector } from './projector.js';
import { RequestKeys, requestName } from './request-keys.js';
import type { ReadModels } from './rows.js';
import { Waiters } from './waiters.js';

/** What acts on a stream's events once they are durable, and hands the results back as inputs. */
export interface Worker<Event> {
  committed(events: Event[]): void;
  readonly busy: boolean;
  /** Starts nothing new, and resolves when the results of what is under way have been handed back. */
  pause(): Promise<void>;
  resume(): void;
  /** The host is about to be unloaded: this is the last moment to tell the log anything. */
  leave(): void;
  abort(): void;
}

export interface StreamKind<State extends StreamState, Inputs, Events> {
  rules: Rules<State, Inputs, Events>;
  readModels: ReadModels<EventOf<Events>>;
  /** Left out for a stream that makes no calls. */
  worker?(host: Host<State, Inputs, Events>): Worker<EventOf<Events>>;
}

export interface Facilities {
  store: Store;
  commits: GroupCommit;
  projector: Projector;
  ownership: Ownership;
  clock: Clock;
  logger: Logger;
  deliver: Deliver;
  /** Hears of every event once it is durable. */
  publish(stream: StreamRef, events: LogEvent[]): void;
  /** The host can no longer be trusted to match the log. `settled` resolves when its last append has ended. */
  dropped(stream: StreamRef, settled: Promise<void>): void;
}

const nothing = (): void => undefined;
const NO_WORKER: Worker<unknown> = {
  busy: false,
  committed: nothing,
  pause: () => Promise.resolve(),
  resume: nothing,
  leave: nothing,
  abort: nothing,
};

const MOST_PENDING_EVENTS = 20_000;
const EVENTS_PER_SNAPSHOT = 5000;

/** The one writer of a stream. Its state runs ahead of the disk; whatever leaves it waits until it is durable. */
export class Host<State extends StreamState, Inputs, Events> {
  readonly state: State;
  readonly worker: Worker<EventOf<Events>>;
  readonly journal: Journal<EventOf<Events> & LogEvent>;
  readonly checkpoint: Checkpoint;
  usedAt = performance.now();
  private readonly rules: Rules<State, Inputs, Events>;
  private readonly keys = new RequestKeys((key) => this.findRequest(key));
  private readonly courier: Courier;
  private readonly waiters = new Waiters();
  private readonly listeners = new Set<(events: EventOf<Events>[]) => void>();
  private released: Seq;
  private releasing: Promise<void> | undefined;
  private alarm: { at: Instant; cancel: () => void } | undefined;
  private snapshot: { seq: Seq; bytes: number; unsaved?: Buffer };
  private closed: Refusal | undefined;
  private dead = false;

  constructor(
    readonly stream: StreamRef,
    private readonly kind: StreamKind<State, Inputs, Events>,
    readonly loaded: Loaded<State>,
    readonly facilities: Facilities,
  ) {
    const { store, commits, ownership, projector } = facilities;
    this.rules = kind.rules;
    this.state = loaded.state;
    this.released = loaded.head.seq;
    this.snapshot = loaded.snapshot;
    this.checkpoint = new Checkpoint(
      stream,
      kind.readModels as ReadModels,
      loaded.row?.projected ?? 0,
      loaded.head.seq,
    );
    this.journal = new Journal(store, commits, stream, loaded.head, {
      epoch: () => ownership.epoch(stream.shard),
      sealed: (head) => this.sealed(head),
      committed: (events, head) => this.committed(events, head),
      failed: (outcome) => this.failed(outcome),
    });
    this.courier = new Courier(stream, facilities.deliver, (receipt) => this.report(receipt as InputOf<Inputs>));
    this.worker = kind.worker?.(this) ?? NO_WORKER;
    projector.follow(this.checkpoint, []);
  }

  /** Picks up what the last host left: its lost calls, and the deadlines that have passed since. */
  start(): void {
    const recovery = this.rules.recovery(this.state);
    if (recovery) this.report(recovery);
    this.sendLetters();
    this.arm();
  }

  get isIdle(): boolean {
    return !this.worker.busy && this.courier.isIdle && this.listeners.size === 0 && this.released === this.state.seq;
  }

  /** The last event that may be shown. */
  get visible(): Seq {
    return this.released;
  }

  /** Decides a request, and gives its events once they are durable. */
  submit(input: InputOf<Inputs>): Promise<EventOf<Events>[]> {
    const submit = async (): Promise<(EventOf<Events> & LogEvent)[]> => {
      if (this.journal.backlog > MOST_PENDING_EVENTS)
        throw new Refusal('overloaded', 'This team has too much to write. Try again.');
      return this.read(() => this.decide(input));
    };
    return input.request ? this.keys.once(input.request, this.facilities.clock.now(), submit) : submit();
  }

  /** Decides an input that nobody waits for. One that comes too late is dropped. */
  report(input: InputOf<Inputs>, blobs?: Blob[]): void {
    try {
      this.decide(input, blobs);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }

  /** Looks at the state now, and gives the answer or the refusal once all that it saw is durable. */
  async read<T>(look: (state: State) => T): Promise<T> {
    if (this.dead) throw this.closed as Refusal;
    let answer;
    try {
      answer = look(this.state);
    } catch (error) {
      if (!this.dead) await this.durable(this.state.seq);
      throw error;
    }
    await this.durable(this.state.seq);
    return answer;
  }

  durable(seq: Seq): Promise<void> | undefined {
    if (seq <= this.released) return undefined;
    return this.dead ? Promise.reject(this.closed as Refusal) : this.waiters.wait(seq);
  }

  /** Resolves once the read models hold all that has been shown of this stream. */
  projected(): Promise<void> {
    return this.facilities.projector.reach(this.checkpoint, this.released);
  }

  async lookUp(name: string, range: Range = {}, table?: ReadTable): Promise<Seq[]> {
    await this.projected();
    return lookUp(this.facilities.store, this.stream.id, name, range, table);
  }

  /** Waits for durable events that `accepts` likes. Gives up after `patience` milliseconds or when the signal fires; fails when the host goes. */
  async until(accepts: (events: EventOf<Events>[]) => boolean, patience: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    if (!this.closed) {
      await new Promise<void>((resolve) => {
        const finish = (): void => {
          clearTimeout(timer);
          this.listeners.delete(listener);
          signal.removeEventListener('abort', finish);
          resolve();
        };
        const listener = (events: EventOf<Events>[]): void => void ((this.closed ?? accepts(events)) && finish());
        const timer = setTimeout(finish, patience);
        this.listeners.add(listener);
        signal.addEventListener('abort', finish);
      });
    }
    if (this.dead) throw this.closed as Refusal;
  }

  /** Lets those who wait look again, for news that is not an event. */
  nudge(): void {
    for (const listener of this.listeners) listener([]);
  }

  /** Takes no more inputs, and resolves once the log and the read models hold all that it took. */
  async finish(reason: Refusal): Promise<void> {
    this.closed ??= reason;
    this.alarm?.cancel();
    await this.durable(this.state.seq);
    await this.projected();
    if (this.state.seq - this.snapshot.seq < Math.max(EVENTS_PER_SNAPSHOT / 5, this.snapshot.bytes / 1000)) return;
    await this.save(this.journal.head, freeze(this.state));
  }

  /** Stops at once. What is not durable yet may be lost, and those who wait for it are told to try again. */
  close(reason: Refusal): void {
    if (this.dead) return;
    this.dead = true;
    this.closed ??= reason;
    this.alarm?.cancel();
    this.journal.abandon();
    this.worker.abort();
    this.courier.stop();
    this.waiters.fail(reason);
    this.facilities.projector.forget(this.checkpoint, reason);
    this.nudge();
  }

  private decide(input: InputOf<Inputs>, blobs?: Blob[]): (EventOf<Events> & LogEvent)[] {
    if (this.closed) throw this.closed;
    this.usedAt = performance.now();
    let events;
    try {
      events = this.rules.decide(this.state, input, this.facilities.clock.now()) as (EventOf<Events> & LogEvent)[];
    } catch (error) {
      if (error instanceof Refusal) throw error;
      this.facilities.logger.error({ err: error, stream: this.stream.id, input: input.type }, 'A rule failed.');
      this.drop();
      throw new Refusal('internal', 'A rule failed on this request, which was dropped. The server log has the cause.');
    }
    this.journal.add(events, blobs);
    this.arm();
    return events;
  }

  /** The timer is only ever moved forward in time by firing, which is cheaper than following every deadline. */
  private arm(): void {
    const at = this.rules.deadline(this.state)?.at;
    if (at === undefined || this.closed || (this.alarm && this.alarm.at <= at)) return;
    this.alarm?.cancel();
    this.alarm = { at, cancel: this.facilities.clock.at(at, () => this.ring()) };
  }

  private ring(): void {
    for (
      let next;
      !this.closed && (next = this.rules.deadline(this.state)) && next.at <= this.facilities.clock.now();
    ) {
      this.report(next.input);
    }
    this.alarm = undefined;
    this.arm();
  }

  /** A larger state is saved less often, so that the cost of snapshots per event stays the same. */
  private sealed(head: Head): string | null {
    if (head.seq - this.snapshot.seq >= Math.max(EVENTS_PER_SNAPSHOT, this.snapshot.bytes / 200)) {
      const unsaved = freeze(this.state);
      this.snapshot = { seq: head.seq, bytes: unsaved.length, unsaved };
    }
    return this.rules.name(this.state);
  }

  private async save(head: Head, state: Buffer): Promise<void> {
    const { store, logger } = this.facilities;
    await saveSnapshot(store, this.stream.id, this.rules.snapshotVersion, head, state).catch((error: unknown) =>
      logger.warn({ err: error, stream: this.stream.id }, 'Could not save a snapshot.'),
    );
  }

  private committed(events: (EventOf<Events> & LogEvent)[], head: Head): void {
    if (this.dead) return;
    const { projector } = this.facilities;
    if (this.snapshot.unsaved) void this.save(head, this.snapshot.unsaved);
    this.snapshot.unsaved = undefined;
    projector.follow(this.checkpoint, events);
    this.keys.prune(this.checkpoint.at);
    if (!this.releasing && !events.some((event) => this.kind.readModels.isUrgent(event)))
      return this.release(events, head);

    // The events are durable whatever happens to the read models, so a failure there does not hold them back.
    const projected = projector.reach(this.checkpoint, head.seq).catch(() => undefined);
    const releasing = Promise.all([this.releasing, projected]).then(() => {
      if (this.releasing === releasing) this.releasing = undefined;
      if (!this.dead) this.release(events, head);
    });
    this.releasing = releasing;
  }

  private release(events: (EventOf<Events> & LogEvent)[], head: Head): void {
    this.released = head.seq;
    this.waiters.release(head.seq);
    this.worker.committed(events);
    this.sendLetters();
    for (const listener of this.listeners) listener(events);
    this.facilities.publish(this.stream, events);
  }

  private sendLetters(): void {
    const outbox = this.rules.outbox(this.state);
    if (outbox.length > 0) this.courier.carry(outbox.filter(({ id }) => id <= this.released));
  }

  private failed(outcome: Exclude<AppendOutcome, 'durable'>): void {
    const { logger, ownership } = this.facilities;
    this.drop();
    if (outcome === 'refused') return;
    logger.error({ err: outcome.unknown, stream: this.stream.id }, 'A commit failed.');
    ownership.fence(this.stream.shard);
  }

  private drop(): void {
    if (this.dead) return;
    this.close(
      new Refusal('unavailable', 'The change may not have been stored. Try again with the same idempotency key.'),
    );
    this.facilities.dropped(this.stream, this.journal.settled());
  }

  /** An input with the events that follow it, up to the next input. */
  private async findRequest(key: string): Promise<(EventOf<Events> & LogEvent)[] | undefined> {
    await this.facilities.projector.reach(this.checkpoint, this.loaded.head.seq);
    const [seq] = await lookUp(this.facilities.store, this.stream.id, requestName(key), { latest: true, limit: 1 });
    if (seq === undefined) return undefined;
    const events = await this.journal.at([seq]);
    for (let page; (page = await this.journal.after(seq + events.length - 1, 500)).length > 0;) {
      const end = page.findIndex((event) => event.input);
      events.push(...page.slice(0, end < 0 ? undefined : end));
      if (end >= 0) break;
    }
    return events;
  }
}
