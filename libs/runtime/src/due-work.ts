import { ACTIVE, type Store, type StreamRef } from '#lib/log';
import { isRefusal, type Instant } from '#lib/rules';

const LOADS_AT_ONCE = 8;

/** Finds the streams that have work and no host. Their rows are all that it reads. */
export class DueWork {
  /** Streams that may have work, and have not been loaded yet. */
  private readonly owed = new Map<string, StreamRef>();
  /** Shards whose last host may have left active streams behind. */
  private readonly unscanned = new Set<number>();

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
    const shards = [...this.unscanned];
    this.unscanned.clear();
    try {
      const due = await this.store.sql<StreamRef>`
        SELECT id, kind, account, shard FROM streams WHERE due > ${ACTIVE} AND due <= ${horizon}`;
      const left =
        shards.length === 0
          ? []
          : await this.store.sql<StreamRef>`
        SELECT id, kind, account, shard FROM streams WHERE due = ${ACTIVE} AND shard IN (${() => shards})`;
      for (const stream of [...due, ...left]) this.owe(stream);
    } catch (error) {
      this.scan(shards);
      throw error;
    }
    const queue = [...this.owed.values()].values();
    this.owed.clear();
    const loadNext = async (): Promise<void> => {
      for (const stream of queue)
        await this.load(stream).catch((error: unknown) => isRefusal(error, 'damaged') || this.owe(stream));
    };
    await Promise.all(Array.from({ length: LOADS_AT_ONCE }, loadNext));
  }
}
