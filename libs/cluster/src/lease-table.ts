import type { Store } from '#lib/log';

/**
 * A `ready` node shares the shards with the others. One that is `starting` is given none yet, one that is `alone` does
 * not reach NATS, and one that is `leaving` takes none.
 */
export type NodeState = 'starting' | 'ready' | 'alone' | 'leaving';

/** `run` is the process that holds the shard, and null if no living one does. */
export interface ShardRow {
  id: number;
  run: string | null;
  epoch: number;
}

export interface NodeRow {
  name: string;
  run: string;
  state: NodeState;
}

/** Leases are timed by the database's clock, so the nodes' own clocks do not matter. */
const NOW = (): string => 'CAST(extract(epoch FROM clock_timestamp()) * 1000 AS bigint)';

/**
 * One process's statements about leases. A node's row is its lease on all of its shards; a shard is free once that row
 * is gone. Renewing and removing a row take the same lock, so they cannot both succeed.
 */
export class LeaseTable {
  constructor(
    private readonly store: Store,
    private readonly name: string,
    readonly run: string,
    private readonly duration: number,
  ) {}

  /** Takes the name from an earlier process, whose shards become this one's to retake at once. */
  async join(state: NodeState): Promise<void> {
    const { name, run, duration } = this;
    await this.store.sql`
      WITH inherited AS (
        UPDATE shards SET run = ${run}, epoch = epoch + 1
        WHERE id IN (SELECT id FROM shards WHERE run = (SELECT run FROM nodes WHERE name = ${name}) ORDER BY id FOR UPDATE))
      INSERT INTO nodes VALUES (${name}, ${run}, ${state}, ${NOW} + ${duration})
      ON CONFLICT (name) DO UPDATE SET run = excluded.run, state = excluded.state, expires_at = excluded.expires_at`;
  }

  /** `rejoined`: the others had given this node up. `replaced`: another process now has its name. */
  async renew(state: NodeState): Promise<'renewed' | 'rejoined' | 'replaced'> {
    const { store, name, run, duration } = this;
    const renewed = await store.urgentSql`
      UPDATE nodes SET state = ${state}, expires_at = ${NOW} + ${duration} WHERE run = ${run} RETURNING name`;
    if (renewed.length > 0) return 'renewed';
    const rejoined = await store.urgentSql`
      INSERT INTO nodes VALUES (${name}, ${run}, ${state}, ${NOW} + ${duration}) ON CONFLICT DO NOTHING RETURNING name`;
    return rejoined.length > 0 ? 'rejoined' : 'replaced';
  }

  async read(): Promise<{ nodes: NodeRow[]; shards: ShardRow[] }> {
    await this.store.urgentSql`DELETE FROM nodes WHERE expires_at < ${NOW}`;
    const [both] = await this.store.urgentSql<{ nodes: NodeRow[] | null; shards: ShardRow[] }>`
      SELECT (SELECT json_agg(n ORDER BY name) FROM nodes n) AS nodes, (
        SELECT json_agg(json_build_object('id', s.id, 'run', n.run, 'epoch', s.epoch) ORDER BY s.id)
        FROM shards s LEFT JOIN nodes n ON n.run = s.run) AS shards`;
    return { nodes: both?.nodes ?? [], shards: both?.shards ?? [] };
  }

  /** Takes those of the shards that nobody has touched since they were read. Appends under the old epoch end here. */
  take(shards: ShardRow[]): Promise<ShardRow[]> {
    const seen = (): string => shards.map(({ id, epoch }) => `(${id}, ${epoch})`).join(', ');
    return this.store.sql`
      UPDATE shards SET run = ${this.run}, epoch = epoch + 1
      WHERE id IN (SELECT id FROM shards WHERE (id, epoch) IN (${seen}) ORDER BY id FOR UPDATE) RETURNING id, run, epoch`;
  }

  async free(shard: number): Promise<void> {
    await this.store.sql`UPDATE shards SET run = NULL, epoch = epoch + 1 WHERE id = ${shard} AND run = ${this.run}`;
  }

  async leave(): Promise<void> {
    await this.store.sql`DELETE FROM nodes WHERE run = ${this.run}`;
  }
}
