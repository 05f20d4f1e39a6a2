import { freeze, gapAfter, saveSnapshot, type Head, type StreamRef } from '#lib/log';
import type { Seq } from '#lib/rules';
import type { Facilities } from './kind.js';

/** A stream that is being unloaded is saved this many times sooner. */
const PARTING = 5;

/** Decides when a stream's state is saved. A snapshot is only a cache, so a failure is logged and no more. */
export class Snapshotter {
  private taken: { head: Head; state: Buffer } | undefined;
  private saving: Promise<void> | undefined;

  constructor(
    private readonly facilities: Pick<Facilities, 'store' | 'logger'>,
    private readonly stream: StreamRef,
    private readonly shape: number,
    private last: { seq: Seq; bytes: number },
  ) {}

  /** `state` must be exactly at `head`, which need not be durable yet. */
  consider(head: Head, state: unknown, parting = false): void {
    const gap = gapAfter(this.last.bytes);
    if (head.seq - this.last.seq < (parting ? gap / PARTING : gap)) return;
    try {
      this.taken = { head, state: freeze(state) };
    } catch (error) {
      this.warn(error);
    }
    this.last = { seq: head.seq, bytes: this.taken?.state.length ?? this.last.bytes };
  }

  /** Saves what was taken, now that its events are durable. It resolves once all earlier ones are saved too. */
  save(): Promise<void> | undefined {
    const { taken } = this;
    if (!taken) return this.saving;
    this.taken = undefined;
    return (this.saving = Promise.resolve(this.saving)
      .then(() => saveSnapshot(this.facilities.store, this.stream.id, this.shape, taken.head, taken.state))
      .catch((error: unknown) => this.warn(error)));
  }

  private warn(error: unknown): void {
    this.facilities.logger.warn({ err: error, stream: this.stream.id }, 'Could not save a snapshot.');
  }
}
