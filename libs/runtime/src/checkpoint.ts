import { damaged, readEvents, type Projected, type Store, type StreamRef } from '#lib/log';
import type { LogEvent, Seq } from '#lib/rules';
import { requestName } from './request-keys.js';
import { Rows, type ReadModels } from './rows.js';
import { Waiters } from './waiters.js';

/** The most events of one stream that go into a batch from the log, or wait for one in memory. */
export const EVENTS_PER_BATCH = 20_000;

/** How far the read models of one stream have got, and what they lack. */
export class Checkpoint {
  readonly waiters = new Waiters();
  /** The rows of the events after `from`, made as those were committed. */
  private fresh: { from: Seq; rows: Rows } | undefined;

  constructor(
    private readonly stream: StreamRef,
    private readonly models: ReadModels,
    public at: Seq,
    public target: Seq,
  ) {}

  get streamId(): string {
    return this.stream.id;
  }

  add(events: LogEvent[]): void {
    const fresh = this.fresh ?? { from: this.target, rows: new Rows(this.stream) };
    this.target += events.length;
    // If a projection throws, or the store has been away for long, the events are read from the log instead.
    this.fresh = undefined;
    if (this.target - fresh.from > EVENTS_PER_BATCH) return;
    this.project(events, fresh.rows);
    if (!fresh.rows.cleared) this.fresh = fresh;
  }

  /** The next batch. If it is not stored, the next one is made from the log. */
  async take(store: Store): Promise<Projected> {
    const { stream, at: from, fresh, target } = this;
    this.fresh = undefined;
    if (fresh?.from === from) return { stream: stream.id, from, to: target, rows: fresh.rows.finish() };
    const events = await readEvents(store, stream.id, from, Math.min(EVENTS_PER_BATCH, target - from));
    if (events.length === 0 && target > from) throw damaged(from + 1, 'it is missing');
    const rows = new Rows(stream);
    const to = this.project(events, rows) ?? from;
    return { stream: stream.id, from, to, rows: rows.finish(), cleared: rows.cleared };
  }

  /** Gives the last event that it got to. */
  private project(events: LogEvent[], rows: Rows): Seq | undefined {
    for (const event of events) {
      if (event.input?.request) rows.index(requestName(event.input.request.key), event.seq);
      for (const project of this.models.projections) project(event, rows);
      if (rows.cleared) return event.seq;
    }
    return events.at(-1)?.seq;
  }
}
