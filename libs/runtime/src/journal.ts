import {
  ACTIVE,
  encode,
  EventFinder,
  headOf,
  readEvents,
  sealLines,
  type Append,
  type Appender,
  type AppendOutcome,
  type Blob,
  type GroupCommit,
  type Head,
  type Store,
  type StreamRef,
} from '#lib/log';
import { known, Refusal, type LogEvent, type Seq } from '#lib/rules';

/**
 * Prompts and followers mostly want what has just happened, and get it without a query. More is kept for a stream whose
 * readers lag, and only then, since events that stay are most of the garbage collector's work.
 */
const RECENT_EVENTS = 16;
const FOR_LAGGING_READERS = 256;
const MOST_RECENT_EVENTS = 4096;
/** How long commits that were read back are kept, in milliseconds. */
const FINDER_LIFE = 2000;

export interface JournalOwner<Event> {
  /** Called as a commit is sealed, when the state is exactly at `head`. Returns the name to list the stream under. */
  sealed(head: Head): string | null;
  epoch(): number | undefined;
  committed(events: Event[], head: Head): void;
  failed(outcome: Exclude<AppendOutcome, 'durable'>): void;
}

/** One stream's end of the log: the events that are on their way to disk, and the last ones that got there. */
export class Journal<Event extends LogEvent> implements Appender {
  private pending: Event[] = [];
  private blobs: Blob[] = [];
  private writing: { events: Event[]; append: Append } | undefined;
  private onSettled: (() => void) | undefined;
  private readonly recent: Event[] = [];
  private finder: EventFinder | undefined;
  private kept = RECENT_EVENTS;
  /** The name that this journal has listed the stream under as active. */
  private listedAs: string | null | undefined;

  constructor(
    private readonly store: Store,
    private readonly commits: GroupCommit,
    private readonly stream: StreamRef,
    public head: Head,
    private readonly owner: JournalOwner<Event>,
  ) {}

  get backlog(): number {
    return this.pending.length;
  }

  get hasWritten(): boolean {
    return this.listedAs !== undefined;
  }

  add(events: Event[], blobs: Blob[] | undefined): void {
    for (const event of events) this.pending.push(event);
    if (blobs) this.blobs.push(...blobs);
    if (!this.writing) this.commits.request(this);
  }

  /** Drops what has not been handed to the store. */
  abandon(): void {
    this.pending = [];
    this.commits.withdraw(this);
  }

  /** Resolves when no append of this journal is under way. */
  settled(): Promise<void> {
    return this.writing ? new Promise((resolve) => (this.onSettled = resolve)) : Promise.resolve();
  }

  take(): Append {
    const events = this.pending;
    const commit = sealLines(this.head, events.map(encode));
    const name = this.owner.sealed(headOf(commit));
    const listing = name === this.listedAs ? undefined : { name, due: ACTIVE };
    const blobs = this.blobs.length > 0 ? this.blobs.splice(0) : undefined;
    this.pending = [];
    this.listedAs = name;
    this.writing = { events, append: { stream: this.stream, epoch: this.owner.epoch(), commit, listing, blobs } };
    return this.writing.append;
  }

  settle(outcome: AppendOutcome): void {
    const { writing } = this;
    this.writing = undefined;
    this.onSettled?.();
    if (outcome !== 'durable') return this.owner.failed(outcome);
    const { events, append } = known(writing, 'append');
    this.head = headOf(known(append.commit, 'commit'));
    this.recent.splice(0, this.recent.length - this.kept);
    // The turns of a large commit start a few at a time, and need it while the first ones are already writing.
    this.kept = Math.max(RECENT_EVENTS, this.kept - 1, Math.min(3 * events.length, MOST_RECENT_EVENTS));
    for (const event of events) this.recent.push(event);
    if (this.pending.length > 0) this.commits.request(this);
    this.owner.committed(events, this.head);
  }

  findRecent<Found extends Event>(accepts: (event: Event) => event is Found): Found | undefined {
    return this.recent.findLast(accepts);
  }

  /** A durable event, if it is in memory. */
  peek(seq: Seq): Event | undefined {
    const at = seq - (this.recent[0]?.seq ?? 0);
    return at < 0 ? undefined : this.recent[at];
  }

  /** Durable events by position, in the order asked for. */
  async at(seqs: Seq[]): Promise<Event[]> {
    // A look-up that outlasts its host can find what the next host has written.
    if (seqs.some((seq) => seq > this.head.seq))
      throw new Refusal('unavailable', 'The team has moved on. Try again with the same idempotency key.');
    const recent = seqs.map((seq) => this.peek(seq));
    const older = seqs.filter((_, at) => !recent[at]);
    if (older.length > 0) this.missed();
    const read = older.length > 0 ? await this.find(older) : undefined;
    return seqs.map((seq, at) => recent[at] ?? known(read?.get(seq) as Event | undefined, `event ${seq}`));
  }

  /** Up to `limit` durable events that follow `after`. */
  async after(after: Seq, limit: number): Promise<Event[]> {
    const count = Math.min(limit, this.head.seq - after);
    if (count <= 0) return [];
    const start = after + 1 - (this.recent[0]?.seq ?? Infinity);
    if (start >= 0) return this.recent.slice(start, start + count);
    this.missed();
    return (await readEvents(this.store, this.stream.id, after, count)) as Event[];
  }

  /** A transcript is rebuilt in several reads of much the same commits, and so are those of its teammates. */
  private find(seqs: Seq[]): Promise<Map<Seq, LogEvent>> {
    if (!this.finder) setTimeout(() => (this.finder = undefined), FINDER_LIFE).unref();
    return (this.finder ??= new EventFinder(this.store, this.stream.id)).at(seqs);
  }

  private missed(): void {
    this.kept = Math.max(this.kept, FOR_LAGGING_READERS);
  }
}
