import { SHARED, type Append, type Store } from './store.js';

/** After `refused` and `unwritable` nothing was stored. After `unknown` it may have been. */
export type AppendOutcome = 'durable' | 'refused' | { unwritable: unknown } | { unknown: unknown };

/** A stream with something to write. It has at most one append under way. */
export interface Appender {
  /** Called as the commit is put together, so that it holds all that has arrived until then. */
  take(): Append;
  settle(outcome: AppendOutcome): void;
}

/** One commit, for metrics. `duration` is in milliseconds. */
export interface CommitReport {
  streams: number;
  events: number;
  duration: number;
  failed: boolean;
}

const MOST_BYTES = 4 * 1024 * 1024;

/** One stream's events that cannot be encoded do not fail the others. */
function takeFrom(appender: Appender): Append | undefined {
  try {
    return appender.take();
  } catch (error) {
    appender.settle({ unwritable: error });
    return undefined;
  }
}

/** Lets all streams share commits. There is no timer: whatever arrived during one write goes into the next. */
export class GroupCommit {
  private readonly waiting = new Set<Appender>();
  /** The digests of Muster's own words that are known to be stored. Every new agent offers them again. */
  private readonly shared = new Set<string>();
  private writing = 0;
  private inFlight = 0;
  private scheduled = false;

  constructor(
    private readonly store: Store,
    private readonly report?: (commit: CommitReport) => void,
  ) {}

  request(appender: Appender): void {
    this.waiting.add(appender);
    this.schedule();
  }

  withdraw(appender: Appender): void {
    this.waiting.delete(appender);
  }

  private schedule(): void {
    if (this.scheduled || this.waiting.size === 0 || this.writing >= this.store.writers) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      void this.write();
    });
  }

  private async write(): Promise<void> {
    // An even share for each writer keeps the database at work on one half while this process works on the other.
    const share = Math.max(8, Math.ceil((this.waiting.size + this.inFlight) / this.store.writers));
    const batch = new Map<Appender, Append>();
    let [bytes, events] = [0, 0];
    for (const appender of this.waiting) {
      if (bytes > MOST_BYTES || batch.size >= share) break;
      this.waiting.delete(appender);
      const append = takeFrom(appender);
      if (!append) continue;
      append.blobs &&= append.blobs.filter(({ owner, digest }) => owner !== SHARED || !this.shared.has(digest));
      batch.set(appender, append);
      bytes += append.commit?.events.length ?? 0;
      events += append.commit ? append.commit.last_seq - append.commit.first_seq + 1 : 0;
    }
    if (batch.size === 0) return;

    this.writing++;
    this.inFlight += batch.size;
    this.schedule();
    const began = performance.now();
    const taken = await this.store.append([...batch.values()]).catch((error: unknown) => ({ unknown: error }));
    this.report?.({
      streams: batch.size,
      events,
      duration: performance.now() - began,
      failed: !(taken instanceof Set),
    });
    this.writing--;
    this.inFlight -= batch.size;
    for (const [appender, { stream, blobs }] of batch) {
      const outcome = taken instanceof Set ? (taken.has(stream.id) ? 'durable' : 'refused') : taken;
      if (blobs && outcome === 'durable')
        for (const { owner, digest } of blobs) if (owner === SHARED) this.shared.add(digest);
      appender.settle(outcome);
    }
    this.schedule();
  }
}
