import { setTimeout as delay } from 'node:timers/promises';
import type { Logger } from 'pino';
import { SHARDS, type Store } from '#lib/log';
import { Refusal } from '#lib/rules';
import type { Ownership, Runtime } from '#lib/runtime';
import type { Cipher } from './hop.js';
import { LeaseTable, type NodeRow, type NodeState, type ShardRow } from './lease-table.js';

export interface LeaseOptions {
  store: Store;
  logger: Logger;
  cipher: Cipher;
  /** Default: a name that no other process has. */
  name?: string;
  /** It asks the others for no shards until `started` is called. */
  starting?: boolean;
  /** Whether other nodes can pass requests to this one just now. */
  isReachable(): boolean;
  /** How long a lease lasts without being renewed, in milliseconds. */
  duration: number;
  /** How long a shard's calls in flight are waited for before it is handed over. */
  grace: number;
  /** Tells the other nodes that it is worth looking at the leases now. */
  announce(): void;
}

type Tenant = Pick<Runtime, 'gain' | 'lose' | 'release' | 'busyIn' | 'loadedIn'>;

const RENEWALS_PER_LEASE = 5;
const SHORTEST_PAUSE = 25;
/** After a shard stayed too busy to hand over, its teams get this long undisturbed. */
const REST = 60_000;
/** Between the hand-overs of shards that have teams in memory, in milliseconds. */
const STAGGER = 100;
const RUN = 'run';

/** Holds this node's share of the shards, and knows who holds the others. */
export class Leases implements Ownership {
  /** This process. It is an empty text, sealed: random, and proof of which secret the process has. */
  readonly run: string;
  /** Whether the last look at the leases worked. */
  healthy = false;
  private readonly table: LeaseTable;
  /** The epoch of each shard that this node holds. */
  private readonly held = new Map<number, number>();
  private readonly releasing = new Map<number, Promise<void>>();
  private owners: (string | null)[] = [];
  private starting: boolean;
  private leaving = false;
  /** Since when other nodes have reached NATS while this one has not. */
  private cutOffAt: number | undefined;
  private validUntil = 0;
  private restUntil = 0;
  private nextHandOver = 0;
  private hasHeirs = false;
  private lapse: NodeJS.Timeout | undefined;
  private tenant!: Tenant;
  private pause = new AbortController();
  private beating: Promise<void> | undefined;
  private taking: Promise<void> | undefined;
  private stopped = false;
  private complaint: string | undefined;

  constructor(private readonly options: LeaseOptions) {
    this.starting = options.starting ?? false;
    this.run = options.cipher.seal('', RUN).toString('hex');
    this.table = new LeaseTable(options.store, options.name ?? this.run, this.run, options.duration);
  }

  private get state(): NodeState {
    if (this.leaving) return 'leaving';
    if (!this.options.isReachable()) return 'alone';
    return this.starting ? 'starting' : 'ready';
  }

  /** By this node's own clock, which starts before the database's and so runs out first. */
  holds(shard: number): boolean {
    return this.held.has(shard) && performance.now() < this.validUntil;
  }

  /** No shard has epoch 0 once it has been taken, so the store refuses an append for one that is not held. */
  epoch(shard: number): number {
    return this.held.get(shard) ?? 0;
  }

  /** The shard is taken again under a new epoch, which no append from before can pass. */
  fence(shard: number): void {
    this.drop([shard]);
    this.refresh();
  }

  /** The other process that held the shard when this node last looked. */
  ownerOf(shard: number): string | undefined {
    const owner = this.owners[shard];
    return owner && owner !== this.run ? owner : undefined;
  }

  /** Looks at the leases soon, instead of at the next renewal. */
  refresh(): void {
    this.pause.abort();
  }

  async start(tenant: Tenant): Promise<void> {
    this.tenant = tenant;
    // Its teams could not be reached through the others, nor theirs through it.
    const { nodes } = await this.table.read();
    const problem = this.secretProblem(nodes.filter(({ name }) => name !== this.options.name));
    if (problem) throw new Refusal('invalid', problem);
    await this.table.join(this.state);
    await this.beat();
    this.options.announce();
    this.beating = this.keepBeating();
  }

  async started(): Promise<void> {
    this.starting = false;
    // If this fails, the next renewal says it.
    await this.table.renew(this.state).catch(() => undefined);
    this.options.announce();
    this.refresh();
  }

  /** Hands over every shard, each as soon as its calls in flight have finished. The node still knows the owners. */
  async drain(): Promise<void> {
    this.leaving = true;
    await this.taking?.catch(() => undefined);
    await this.table.renew(this.state).catch(() => undefined);
    this.options.announce();
    while (this.held.size + this.releasing.size > 0) {
      for (const shard of this.held.keys()) this.handOver(shard);
      await Promise.all(this.releasing.values());
    }
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.refresh();
    await this.beating;
    clearTimeout(this.lapse);
    this.drop([...this.held.keys()]);
    await this.table.leave().catch(() => undefined);
    this.options.announce();
  }

  private async keepBeating(): Promise<void> {
    for (;;) {
      await delay(SHORTEST_PAUSE);
      await delay(this.options.duration / RENEWALS_PER_LEASE, undefined, this.pause).catch(() => undefined);
      this.pause = new AbortController();
      if (this.stopped) return;
      await this.beat().catch((error: unknown) => {
        if (this.healthy) this.options.logger.error({ err: error }, 'Could not renew the leases.');
        this.healthy = false;
      });
    }
  }

  private async beat(): Promise<void> {
    const began = performance.now();
    const standing = await this.table.renew(this.state);
    if (standing !== 'renewed' || performance.now() >= this.validUntil) this.drop([...this.held.keys()]);
    if (standing !== 'replaced') this.extend(began + this.options.duration);

    // A shard that is being freed while the table is read may still show as this node's.
    const freeing = new Set(this.releasing.keys());
    const { nodes, shards } = await this.table.read();
    this.owners = shards.map(({ run }) => run);
    this.drop(shards.filter(({ id, epoch }) => this.held.has(id) && this.held.get(id) !== epoch).map(({ id }) => id));
    this.healthy = true;
    this.hasHeirs = nodes.some(({ run, state }) => state === 'ready' && run !== this.run);
    this.complain(standing === 'replaced', nodes);
    if (standing === 'replaced' || this.leaving) return;

    const share = this.shareAmong(nodes);
    const own = shards.filter(
      ({ id, run }) => run === this.run && !this.held.has(id) && !freeing.has(id) && !this.releasing.has(id),
    );
    const free = shards.filter(({ run }) => run === null).slice(0, Math.max(0, share - this.held.size - own.length));
    if (own.length + free.length > 0) await (this.taking = this.take([...own, ...free]));
    const kept = [...this.held.keys()].filter((shard) => !this.releasing.has(shard));
    if (kept.length <= share || this.starting || performance.now() < this.restUntil) return;
    const busy = new Map(kept.map((shard) => [shard, this.tenant.busyIn(shard)]));
    kept.sort((a, b) => (busy.get(b) ?? 0) - (busy.get(a) ?? 0));
    for (const shard of kept.slice(share)) this.handOver(shard);
  }

  private async take(shards: ShardRow[]): Promise<void> {
    const taken = await this.table.take(shards);
    for (const { id, epoch } of taken) this.held.set(id, epoch);
    this.tenant.gain(taken.map(({ id }) => id));
    this.options.announce();
  }

  /** Every node works out the same shares from the same rows, so they need not talk about it. */
  private shareAmong(nodes: NodeRow[]): number {
    const ready = nodes.filter(({ state }) => state === 'ready');
    const rank = ready.findIndex(({ run }) => run === this.run);
    if (rank >= 0 || ready.length === 0) this.cutOffAt = undefined;
    if (rank >= 0) return Math.floor(SHARDS / ready.length) + (rank < SHARDS % ready.length ? 1 : 0);
    if (ready.length === 0) return SHARDS;
    // Nobody can reach this node's teams. It waits first, since nodes do not notice an outage of NATS at one moment.
    this.cutOffAt ??= performance.now();
    return performance.now() - this.cutOffAt > this.options.duration ? 0 : this.held.size;
  }

  /** Evening out never aborts a call: a shard that stays busy is kept. Only a node that is leaving has no choice. */
  private handOver(shard: number): void {
    if (this.releasing.has(shard)) return;
    const handOver = async (): Promise<void> => {
      const wait = this.turnOf(shard);
      if (wait > 0) await delay(wait);
      if (!(await this.tenant.release(shard, this.options.grace - wait, () => this.leaving))) {
        this.restUntil = performance.now() + REST;
        return;
      }
      this.held.delete(shard);
      // If this fails the shard stays this node's, to be taken again or to lapse with its lease.
      await this.table.free(shard).catch(() => undefined);
      this.options.announce();
    };
    this.releasing.set(
      shard,
      handOver().finally(() => this.releasing.delete(shard)),
    );
  }

  /**
   * How long the shard goes on working here first, which comes out of the grace. If all moved at once, each team would
   * stand still until the next node had read back the logs of all.
   */
  private turnOf(shard: number): number {
    if (!this.hasHeirs || this.tenant.loadedIn(shard) === 0) return 0;
    const now = performance.now();
    const wait = Math.max(0, this.nextHandOver - now);
    this.nextHandOver = now + wait + Math.min(STAGGER, this.options.grace / (2 * SHARDS));
    return Math.min(wait, this.options.grace);
  }

  private extend(until: number): void {
    this.validUntil = until;
    clearTimeout(this.lapse);
    this.lapse = setTimeout(() => {
      if (this.held.size > 0) this.options.logger.warn('The lease lapsed, so this node has let go of its teams.');
      this.drop([...this.held.keys()]);
    }, until - performance.now()).unref();
  }

  private drop(shards: number[]): void {
    if (shards.length === 0) return;
    for (const shard of shards) this.held.delete(shard);
    this.tenant.lose(shards);
  }

  private secretProblem(nodes: NodeRow[]): string | undefined {
    for (const { name, run } of nodes) {
      try {
        this.options.cipher.open(Buffer.from(run, 'hex'), RUN);
      } catch {
        return `The node ${name} runs on this database with another MUSTER_SECRET. All nodes need the same one.`;
      }
    }
    return undefined;
  }

  private complain(replaced: boolean, nodes: NodeRow[]): void {
    const crowded = nodes.length > 1 && nodes.some(({ state }) => state === 'alone');
    const complaint = replaced
      ? `Another process has taken the node name ${this.options.name}. Give each node its own MUSTER_NODE.`
      : crowded
        ? 'Several nodes use this database, and not all reach NATS. Check MUSTER_NATS_URL on each of them.'
        : this.secretProblem(nodes);
    if (complaint && complaint !== this.complaint) this.options.logger.error(complaint);
    this.complaint = complaint;
  }
}
