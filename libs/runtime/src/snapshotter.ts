import { freeze, saveSnapshot, type Head, type StreamRef } from '#lib/log';
import type { Seq } from '#lib/rules';
import type { Facilities } from './kind.js';

const EVENTS_PER_SNAPSHOT = 5000;
/** A larger state is saved less often, so that the cost of snapshots per event stays the same. */
const BYTES_PER_EVENT = 200;
/** A stream that is being unloaded is saved this many times sooner. */
const PARTING = 5;

/** Decides when a stream's state is saved. A snapshot is only a cache, so a failure is logged and no more. */
export class Snapshotter {
  private taken: { head: Head; state: Buffer } | undefined;

  constructor(
    private readonly facilities: Pick<Facilities, 'store' | 'logger'>,
    private readonly stream: StreamRef,
    private readonly shape: number,
    private last: { seq: Seq; bytes: number },
  ) {}

  /** `state` must be exactly at `head`, which need not be durable yet. */
  consider(head: Head, state: unknown, parting = false): void {
    const gap = Math.max(EVENTS_PER_SNAPSHOT, this.last.bytes / BYTES_PER_EVENT);
    if (head.seq - this.last.seq < (parting ? gap / PARTING : gap)) return;
    try {
      this.taken = { head, state: freeze(state) };
    } catch (error) {
      this.warn(error);
    }
    this.last = { seq: head.seq, bytes: this.taken?.state.length ?? this.last.bytes };
  }

  /** Saves what was taken, now that its events are durable. */
  save(): Promise<void> | undefined {
    const { taken } = this;
    this.taken = undefined;
    return (
      taken &&
      saveSnapshot(this.facilities.store, this.stream.id, this.shape, taken.head, taken.state).catch((error: unknown) =>
        this.warn(error),
      )
    );
  }

  private warn(error: unknown): void {
    this.facilities.logger.warn({ err: error, stream: this.stream.id }, 'Could not save a snapshot.');
  }
}
