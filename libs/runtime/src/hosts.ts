import { SHARDS, type StreamRef } from '#lib/log';

/** The hosts in memory, kept by shard, so that handing over a shard looks at no other. */
export class Hosts<Host extends { stream: StreamRef }> {
  private readonly shards = Array.from({ length: SHARDS }, () => new Map<string, Host>());

  get size(): number {
    return this.shards.reduce((sum, { size }) => sum + size, 0);
  }

  get({ shard, id }: StreamRef): Host | undefined {
    return this.shards[shard]?.get(id);
  }

  add(host: Host): void {
    this.shards[host.stream.shard]?.set(host.stream.id, host);
  }

  delete({ shard, id }: StreamRef): void {
    this.shards[shard]?.delete(id);
  }

  in(shard: number): Host[] {
    return [...(this.shards[shard]?.values() ?? [])];
  }

  all(): Host[] {
    return this.shards.flatMap((hosts) => [...hosts.values()]);
  }
}
