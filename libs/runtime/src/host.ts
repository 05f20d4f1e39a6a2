import type { AppendOutcome, Blob, Head, ReadTable, StreamRef } from '#lib/log';
import { Refusal, type EventOf, type InputOf, type LogEvent, type Rules, type Seq, type StreamState } from '#lib/rules';
import { Alarm } from './alarm.js';
import { Checkpoint } from './checkpoint.js';
import { Courier } from './courier.js';
import { Journal } from './journal.js';
import { NO_WORKER, type Facilities, type StreamKind, type Worker } from './kind.js';
import type { Loaded } from './loading.js';
import { lookUp, type Range } from './log-index.js';
import { RequestKeys, requestName } from './request-keys.js';
import type { ReadModels } from './rows.js';
import { Snapshotter } from './snapshotter.js';
import { Waiters } from './waiters.js';
import { Watchers } from './watchers.js';

type Logged<Events> = EventOf<Events> & LogEvent;

const MOST_PENDING_EVENTS = 20_000;

/** The one writer of a stream. Its state runs ahead of the disk; whatever leaves it waits until it is durable. */
export class Host<State extends StreamState, Inputs, Events> {
  readonly state: State;
  readonly worker: Worker<EventOf<Events>>;
  readonly journal: Journal<Logged<Events>>;
  readonly checkpoint: Checkpoint;
  usedAt = performance.now();
  private readonly rules: Rules<State, Inputs, Events>;
  private readonly keys = new RequestKeys((key) => this.findRequest(key));
  private readonly courier: Courier;
  private readonly waiters = new Waiters();
  private readonly watchers = new Watchers();
  private readonly alarm: Alarm<InputOf<Inputs>>;
  private readonly snapshots: Snapshotter;
  private released: Seq;
  private releasing: Promise<void> | undefined;
  /** Why it takes no more inputs. Once it is also `dead`, it answers nothing. */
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
    this.snapshots = new Snapshotter(facilities, stream, kind.rules.snapshotVersion, loaded.snapshot);
    this.alarm = new Alarm(
      facilities.clock,
      () => this.rules.deadline(this.state),
      (input) => this.report(input),
    );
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
    this.alarm.arm();
  }

  get isIdle(): boolean {
    return !this.worker.busy && this.courier.isIdle && this.watchers.size === 0 && this.released === this.state.seq;
  }

  /** The last event that may be shown. */
  get visible(): Seq {
    return this.released;
  }

  /** Decides a request, and gives its events once they are durable. `prepare` runs first, unless it is a repeat. */
  submit(input: InputOf<Inputs>, prepare?: () => Promise<void>): Promise<EventOf<Events>[]> {
    const submit = async (): Promise<Logged<Events>[]> => {
      if (prepare) await prepare();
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

  /** Waits up to `patience` milliseconds for `hasNews`, which is asked after each commit. It fails if the host goes. */
  async until(hasNews: () => boolean, patience: number, signal: AbortSignal): Promise<void> {
    if (!signal.aborted && !this.dead) await this.watchers.wait(hasNews, patience, signal);
    if (this.dead) throw this.closed as Refusal;
  }

  /** Lets those who wait look again, for news that is not an event. */
  nudge(): void {
    this.watchers.notify();
  }

  /** Takes no more inputs, and resolves once the log and the read models hold all that it took. */
  async finish(reason: Refusal): Promise<void> {
    this.closed ??= reason;
    this.alarm.stop();
    await this.durable(this.state.seq);
    await this.projected();
    this.snapshots.consider(this.journal.head, this.state, true);
    await this.snapshots.save();
  }

  /** Stops at once. What is not durable yet may be lost, and those who wait for it are told to try again. */
  close(reason: Refusal): void {
    if (this.dead) return;
    this.dead = true;
    this.closed ??= reason;
    this.alarm.stop();
    this.journal.abandon();
    this.worker.abort();
    this.courier.stop();
    this.waiters.fail(reason);
    this.facilities.projector.forget(this.checkpoint, reason);
    this.watchers.dismiss();
  }

  private decide(input: InputOf<Inputs>, blobs?: Blob[]): Logged<Events>[] {
    if (this.closed) throw this.closed;
    this.usedAt = performance.now();
    let events;
    try {
      events = this.rules.decide(this.state, input, this.facilities.clock.now()) as Logged<Events>[];
    } catch (error) {
      if (error instanceof Refusal) throw error;
      this.facilities.logger.error({ err: error, stream: this.stream.id, input: input.type }, 'A rule failed.');
      this.drop();
      throw new Refusal('internal', 'A rule failed on this request, which was dropped. The server log has the cause.');
    }
    this.journal.add(events, blobs);
    this.alarm.arm();
    return events;
  }

  private sealed(head: Head): string | null {
    this.snapshots.consider(head, this.state);
    return this.rules.name(this.state);
  }

  private committed(events: Logged<Events>[], head: Head): void {
    if (this.dead) return;
    const { projector } = this.facilities;
    void this.snapshots.save();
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

  private release(events: Logged<Events>[], head: Head): void {
    this.released = head.seq;
    this.waiters.release(head.seq);
    try {
      this.worker.committed(events);
      this.sendLetters();
      this.watchers.notify();
      this.facilities.publish(this.stream, events);
    } catch (error) {
      // The other streams of the commit have yet to hear of it.
      this.facilities.logger.error({ err: error, stream: this.stream.id }, 'Acting on committed events failed.');
      this.drop();
    }
  }

  private sendLetters(): void {
    const outbox = this.rules.outbox(this.state);
    if (outbox.length > 0) this.courier.carry(outbox.filter(({ id }) => id <= this.released));
  }

  private failed(outcome: Exclude<AppendOutcome, 'durable'>): void {
    const { logger, ownership } = this.facilities;
    this.drop();
    if (outcome === 'refused') return;
    if ('unwritable' in outcome)
      return logger.error({ err: outcome.unwritable, stream: this.stream.id }, 'Events cannot be stored.');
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
  private async findRequest(key: string): Promise<Logged<Events>[] | undefined> {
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
