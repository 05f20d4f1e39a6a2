import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Logger } from 'pino';
import { SHARDS, storeDown, type Store } from '#lib/log';
import { Refusal } from '#lib/rules';
import { soleOwner, type Ownership, type Runtime } from '#lib/runtime';
import type { Answer, Cipher, Hop } from './hop.js';
import { Leases } from './leases.js';

export interface ClusterOptions {
  store: Store;
  logger: Logger;
  cipher: Cipher;
  natsUrl?: string;
  node?: string;
  starting?: boolean;
  /** How long a lease lasts without being renewed, in milliseconds. */
  lease?: number;
  /** How long calls in flight are waited for before a shard is handed over, in milliseconds. */
  grace: number;
}

const ALL_SHARDS = Array.from({ length: SHARDS }, (_, shard) => shard);
const LEASES = 'leases';
const DEFAULT_LEASE = 5000;
/** How many leases long a request waits for its shard to have an owner that answers. */
const PATIENCE = 3;

/** For a request that nobody takes back. */
export const NEVER: AbortSignal = new AbortController().signal;

function hasMoved(error: unknown): boolean {
  return error instanceof Refusal && error.details?.moved === true;
}

/** Gets a request to the node that holds its shard. With one node, that is a direct call. */
export class Cluster {
  readonly ownership: Ownership;
  /** Emits a topic when any node hints at it. */
  readonly hints = new EventEmitter().setMaxListeners(0);
  private readonly leases: Leases | undefined;
  private hop: Hop | undefined;
  private runtime!: Runtime;
  private answer!: Answer;
  private draining: Promise<unknown> | undefined;
  private closed = false;

  constructor(private readonly options: ClusterOptions) {
    const { store, logger, cipher, node: name, lease: duration = DEFAULT_LEASE, grace, starting } = options;
    const announce = (): void => this.hop?.hint(LEASES);
    const isReachable = (): boolean => this.hop?.isConnected ?? false;
    this.leases =
      store.dialect === 'postgres'
        ? new Leases({ store, logger, cipher, name, isReachable, duration, grace, starting, announce })
        : undefined;
    this.ownership = this.leases ?? soleOwner;
    this.hints.on(LEASES, () => this.leases?.refresh());
  }

  /** `answer` carries out a request for a shard that this node holds, and refuses with `notHere` for any other. */
  async start(runtime: Runtime, answer: Answer): Promise<void> {
    const { leases } = this;
    const { natsUrl: url, cipher, logger } = this.options;
    this.runtime = runtime;
    this.answer = answer;
    if (!leases) return runtime.gain(ALL_SHARDS);
    if (url !== undefined) {
      const { Hop } = await import('./hop.js');
      const onHint = (topic: string): void => void (this.hints.listenerCount(topic) > 0 && this.hints.emit(topic));
      this.hop = await Hop.open({ url, run: leases.run, cipher, logger, answer, onHint });
    }
    await leases.start(runtime);
  }

  async started(): Promise<void> {
    await this.leases?.started();
  }

  get isReady(): boolean {
    if (this.draining) return false;
    return !this.leases || (this.leases.healthy && (this.hop?.isConnected ?? this.runtime.shardsHeld > 0));
  }

  hint(topic: string): void {
    this.hints.emit(topic);
    this.hop?.hint(topic);
  }

  /**
   * Tries until the shard's owner has answered. `request` is asked for anew at each attempt, and is told whether that
   * attempt leaves this node: such an attempt may be carried out without an answer coming back, so it must be safe to repeat.
   */
  async route(shard: number, request: (remote: boolean) => object, signal: AbortSignal): Promise<object> {
    const { leases } = this;
    const patience = PATIENCE * (this.options.lease ?? DEFAULT_LEASE);
    let job: string | undefined;
    for (let heard = performance.now(), pause = 5; ; pause = Math.min(2 * pause, 100)) {
      try {
        const owner = leases?.ownerOf(shard);
        if (this.ownership.holds(shard)) return await this.answer(request(false), signal);
        const outcome =
          owner &&
          (await this.hop?.ask(owner, (job ??= randomUUID()), request(true), signal === NEVER ? undefined : signal));
        if (outcome && 'result' in outcome) return outcome.result;
        if (outcome && 'refusal' in outcome)
          throw new Refusal(outcome.refusal.code, outcome.refusal.message, outcome.refusal.details);
        if (outcome && !signal.aborted) {
          heard = performance.now();
          continue;
        }
      } catch (error) {
        if (!hasMoved(error) || !leases) throw error;
      }
      if (leases && !leases.healthy) throw storeDown(undefined);
      if (this.closed || signal.aborted || (this.draining && !this.hop) || performance.now() - heard > patience) {
        throw new Refusal(
          'unavailable',
          'No node answers for this team just now. Try again with the same idempotency key.',
        );
      }
      leases?.refresh();
      await delay(pause);
    }
  }

  /** Hands over all that this node holds, once the calls in flight have finished. It still passes requests on. */
  async drain(): Promise<void> {
    const alone = (shard: number): Promise<boolean> => this.runtime.release(shard, this.options.grace, () => true);
    await (this.draining ??= this.leases?.drain() ?? Promise.all(ALL_SHARDS.map(alone)));
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.leases?.stop();
    await this.hop?.close();
  }
}
