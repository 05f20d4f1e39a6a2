/** Which shards this node may write to. */
export interface Ownership {
  /** Whether the node may take on the shard's streams and act for them right now. */
  holds(shard: number): boolean;
  /** The epoch that its appends must carry, where there are leases. */
  epoch(shard: number): number | undefined;
  /** An append's outcome is unknown. The shard's streams must not be loaded while that append can still land. */
  fence(shard: number): void;
}

/** The embedded store is locked by one process, which therefore owns everything, and no write of it lands late. */
export const soleOwner: Ownership = {
  holds: () => true,
  epoch: () => undefined,
  fence: () => undefined,
};
