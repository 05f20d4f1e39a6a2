import type { Logger } from 'pino';
import { storeDown, type Projected, type Store } from '#lib/log';
import { Refusal, type LogEvent, type Seq } from '#lib/rules';
import { EVENTS_PER_BATCH, type Checkpoint } from './checkpoint.js';
import { LOG_INDEX, type ReadModels } from './rows.js';

/** Nobody waits this long: a read asks for its stream at once. The delay only makes batches larger. */
const DELAY = 1000;
/** A batch takes no further stream beyond this, since on the embedded store all else waits while it is written. */
const MOST_EVENTS = 5000;

function cannotWait({ waiters, at, target }: Checkpoint): boolean {
  return waiters.size > 0 || target - at > EVENTS_PER_BATCH;
}

/** Writes the read models of all streams in shared batches, each stream's rows together with its checkpoint. */
export class Projector {
  private readonly lagging = new Set<Checkpoint>();
  private readonly suspects = new WeakSet<Checkpoint>();
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> | undefined;
  private again = false;
  /** The delay has passed. Until then a batch holds only the streams that cannot wait. */
  private isDue = false;

  constructor(
    private readonly store: Store,
    private readonly logger: Logger,
  ) {}

  /** The number of committed events that the read models lack. */
  get lag(): number {
    let lag = 0;
    for (const { at, target } of this.lagging) lag += target - at;
    return lag;
  }

  follow(checkpoint: Checkpoint, events: LogEvent[]): void {
    try {
      checkpoint.add(events);
    } catch (error) {
      this.logger.error({ err: error, stream: checkpoint.streamId }, 'A projection failed.');
    }
    if (checkpoint.at >= checkpoint.target) return;
    this.lagging.add(checkpoint);
    this.later();
  }

  /** Resolves once the read models hold the stream's committed events up to `seq`. */
  reach(checkpoint: Checkpoint, seq: Seq): Promise<void> {
    if (checkpoint.at >= seq) return Promise.resolve();
    const reached = checkpoint.waiters.wait(seq);
    this.lagging.add(checkpoint);
    this.start();
    return reached;
  }

  forget(checkpoint: Checkpoint, reason: Error): void {
    this.lagging.delete(checkpoint);
    checkpoint.waiters.fail(reason);
  }

  async close(): Promise<void> {
    await this.running;
    clearTimeout(this.timer);
  }

  /** Throws the read models away if other projections wrote them. Each stream's are rebuilt when it is next loaded. */
  async adopt(kind: string, models: ReadModels): Promise<void> {
    const { store } = this;
    const [stored] = await store.sql<{ version: number }>`SELECT version FROM versions WHERE name = ${kind}`;
    if (stored?.version === models.version) return;
    if (stored) {
      for (const { name } of [LOG_INDEX, ...models.tables]) {
        await store.sql`DELETE FROM ${() => name} WHERE stream IN (SELECT id FROM streams WHERE kind = ${kind})`;
      }
      await store.sql`UPDATE streams SET projected = 0, due = 0 WHERE kind = ${kind}`;
    }
    await store.sql`
      INSERT INTO versions VALUES (${kind}, ${models.version}) ON CONFLICT (name) DO UPDATE SET version = excluded.version`;
  }

  private later(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.isDue = true;
      this.start();
    }, DELAY).unref();
  }

  private start(): void {
    this.again = true;
    this.running ??= this.run().finally(() => {
      this.running = undefined;
      if (this.again) this.start();
      else if (this.lagging.size > 0) this.later();
    });
  }

  private async run(): Promise<void> {
    await new Promise(setImmediate);
    const { isDue } = this;
    this.again = this.isDue = false;
    const batch = new Map<Checkpoint, Projected>();
    let events = 0;
    const wanted = [...this.lagging].filter((checkpoint) => isDue || cannotWait(checkpoint));
    for (const checkpoint of wanted.sort((a, b) => b.waiters.size - a.waiters.size)) {
      if (events >= MOST_EVENTS) {
        this.again = true;
        this.isDue ||= isDue;
        break;
      }
      try {
        const projected = await checkpoint.take(this.store);
        batch.set(checkpoint, projected);
        events += projected.to - projected.from;
      } catch (error) {
        this.fail([checkpoint], error);
      }
    }
    // A stream whose last batch failed is written alone, so that a row that the store refuses holds up no other.
    const suspects = [...batch].filter(([checkpoint]) => this.suspects.has(checkpoint));
    for (const [checkpoint] of suspects) batch.delete(checkpoint);
    if (batch.size > 0) await this.write(batch);
    await Promise.all(suspects.map((suspect) => this.write(new Map([suspect]))));
  }

  private async write(batch: Map<Checkpoint, Projected>): Promise<void> {
    try {
      const moved = await this.store.project([...batch.values()]);
      for (const [checkpoint, { stream, to }] of batch) {
        this.advance(checkpoint, moved.has(stream) ? to : await this.storedCheckpoint(checkpoint));
      }
    } catch (error) {
      this.fail([...batch.keys()], error);
    }
  }

  /** A rebuild has moved it, or a batch whose answer was lost. A stream that was erased has nothing left to project. */
  private async storedCheckpoint({ streamId, target }: Checkpoint): Promise<Seq> {
    const [row] = await this.store.sql<{ projected: Seq }>`SELECT projected FROM streams WHERE id = ${streamId}`;
    return row?.projected ?? target;
  }

  private advance(checkpoint: Checkpoint, to: Seq): void {
    const progressed = to !== checkpoint.at;
    checkpoint.at = to;
    this.suspects.delete(checkpoint);
    checkpoint.waiters.release(to);
    if (to >= checkpoint.target) this.lagging.delete(checkpoint);
    else if (progressed && cannotWait(checkpoint)) this.again = true;
  }

  private fail(checkpoints: Checkpoint[], error: unknown): void {
    this.logger.error({ err: error }, 'Could not write the read models.');
    const refusal = error instanceof Refusal ? error : storeDown(error);
    for (const checkpoint of checkpoints) {
      this.suspects.add(checkpoint);
      checkpoint.waiters.fail(refusal);
      if (refusal.code === 'damaged') this.lagging.delete(checkpoint);
    }
  }
}
