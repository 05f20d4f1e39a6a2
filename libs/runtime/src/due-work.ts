import { ACTIVE, type Store, type StreamRef } from '#lib/log';
import { isRefusal, type Instant } from '#lib/rules';

const LOADS_AT_ONCE = 8;

/** Finds the streams that have work and no host. Their rows are all that it reads. */
export class DueWork {
  /** Streams that may have work, and have not been loaded yet. */
  private readonly owed = new Map<string, StreamRef>();
  /** Shards whose last host may have left active streams behind. */
  private readonly unscanned = new Set<number>();
  /** The streams whose read models those hosts left short of the log, until they have been loaded. */
  private readonly trailing = new Map<string, StreamRef>();
  private scanning: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly load: (stream: StreamRef) => Promise<unknown>,
  ) {}

  owe(stream: StreamRef): void {
    this.owed.set(stream.id, stream);
  }

  scan(shards: number[]): void {
    for (const shard of shards) this.unscanned.add(shard);
  }

  /** Loads what is due by `horizon`. A stream that cannot be loaded now is tried again, unless it is damaged. */
  async wake(horizon: Instant): Promise<void> {
    if (this.unscanned.size > 0) await this.findLeft();
    const due = await this.store.sql<StreamRef>`
      SELECT id, kind, account, shard FROM streams WHERE due > ${ACTIVE} AND due <= ${horizon}`;
    const streams = new Map([...due.map((stream) => [stream.id, stream] as const), ...this.owed]);
    this.owed.clear();
    await this.loadAll([...streams.values()]);
  }

  /** Loads the `wanted` streams whose read models trail, ahead of the rest, and also where no work is looked for. */
  async recover(wanted: (stream: StreamRef) => boolean): Promise<void> {
    if (this.unscanned.size > 0) await this.findLeft();
    await this.scanning;
    if (this.trailing.size > 0) await this.loadAll([...this.trailing.values()].filter(wanted));
  }

  private findLeft(): Promise<void> {
    const found = this.readLeft([...this.unscanned]);
    this.unscanned.clear();
    this.scanning = Promise.allSettled([this.scanning, found]).then(() => undefined);
    return found;
  }

  private async readLeft(shards: number[]): Promise<void> {
    try {
      const rows = await this.store.sql<StreamRef & { behind: number | null }>`
        SELECT id, kind, account, shard,
          (SELECT last_seq FROM commits WHERE stream = s.id ORDER BY first_seq DESC LIMIT 1) - projected AS behind
        FROM streams s WHERE due = ${ACTIVE} AND shard IN (${() => shards})`;
      for (const { behind, ...stream } of rows) {
        this.owe(stream);
        if (behind) this.trailing.set(stream.id, stream);
      }
    } catch (error) {
      this.scan(shards);
      throw error;
    }
  }

  private async loadAll(streams: StreamRef[]): Promise<void> {
    const queue = streams.values();
    const loadNext = async (): Promise<void> => {
      for (const stream of queue) {
        await this.load(stream).catch((error: unknown) => isRefusal(error, 'damaged') || this.owe(stream));
        this.trailing.delete(stream.id);
      }
    };
    await Promise.all(Array.from({ length: LOADS_AT_ONCE }, loadNext));
  }
}
