/** Which shards this node may write to. */
export interface Ownership {
  /** Whether the node may take on the shard's streams and act for them right now. */
  holds(shard: number): boolean;
  /** The epoch that its appends must carry, where there are leases. */
  epoch(shard: number): number | undefined;
  /** An append's outcome is unknown. Resolves once that append has either landed or no longer can. */
  fence(shard: number): Promise<void>;
}

/** The embedded store is locked by one process, which therefore owns everything. */
export const soleOwner: Ownership = {
  holds: () => true,
  epoch: () => undefined,
  fence: () => Promise.resolve(),
};
