import { decode, freeze, gapAfter, saveSnapshot, storeDown, type Store, type StreamRef } from '#lib/log';
import type { Seq } from '#lib/rules';
import { apply, notHere, type Runtime } from '#lib/runtime';
import { CACHE_TABLES, rulesFor } from './kinds.js';
import { StoredLog } from './stored-log.js';

/** Folds the whole log, and saves snapshots along the way. Fails on a damaged log. */
export async function takeSnapshots(store: Store, stream: StreamRef): Promise<void> {
  const rules = rulesFor(stream.kind);
  const state = rules.initial();
  const log = await StoredLog.open(store, stream.id);
  const last = await log.last();
  let [saved, gap] = [0, gapAfter(0)];
  for await (const { lines, head } of log.pages(0)) {
    for (const line of lines) apply(rules, state, decode(line));
    if (head.seq - saved < gap && (head.seq < last || saved === 0)) continue;
    const frozen = freeze(state);
    await saveSnapshot(store, stream.id, rules.snapshotVersion, head, frozen);
    [saved, gap] = [head.seq, gapAfter(frozen.length)];
  }
}

/** Only for a stream that is offline. */
export async function dropCaches({ facilities }: Runtime, stream: StreamRef, tables = CACHE_TABLES): Promise<void> {
  const { store, ownership } = facilities;
  const cleared = await store.clear(stream, ownership.epoch(stream.shard), tables).catch((error: unknown) => {
    // It may yet land, and must not do so under the stream's next host.
    ownership.fence(stream.shard);
    throw storeDown(error);
  });
  if (!cleared) throw notHere();
}

/**
 * Builds a stream's snapshots and read models anew, and gives the number of its events. The stream must be this
 * node's. The log is read through first, so a damaged one keeps the read models that it has.
 */
export async function rebuild(runtime: Runtime, stream: StreamRef): Promise<Seq> {
  const { store } = runtime.facilities;
  await store.sql`DELETE FROM snapshots WHERE stream = ${stream.id}`;
  await takeSnapshots(store, stream);
  // Unloading aborts what is in flight, and a tool that is cut off has an unknown outcome.
  await runtime.loaded(stream)?.worker.pause();
  const readModels = CACHE_TABLES.filter((table) => table !== 'snapshots');
  await runtime.offline(stream, () => dropCaches(runtime, stream, readModels));
  const host = await runtime.host(stream);
  await host.projected();
  return host.visible;
}
