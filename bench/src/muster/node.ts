import { origin, readVerified, type Store, type StoreLocation } from '../../../dist/libs/log/src/index.js';
import type { Model } from '../../../dist/libs/models/src/index.js';
import { FIRST_ACCOUNT, Muster } from '../../../dist/libs/service/src/index.js';
import { providers, SECRET, TOKEN } from './relay.js';

export function openMuster(
  store: StoreLocation,
  env: Record<string, string> = {},
  more: Record<string, () => Model> = {},
): Promise<Muster> {
  // Under the name that it had before, a restarted node need not wait for its old leases to run out.
  return Muster.open({ store, node: 'bench', secret: SECRET, token: TOKEN, env, providers: { ...providers, ...more } });
}

export function caughtUp(muster: Muster): Promise<void> {
  return muster.parts.runtime.projected(FIRST_ACCOUNT);
}

/** Counts the turns in every log, checking each hash chain on the way. Each must have written its state. */
export async function storedTurns({ parts: { store } }: Muster): Promise<number> {
  let turns = 0;
  let writes = 0;
  for (const { id } of await store.sql<{ id: string }>`SELECT id FROM streams`) {
    for await (const { events } of readVerified(store, id, origin(id))) {
      turns += events.filter(({ type }) => type === 'turn.ended').length;
      writes += events.filter(({ type }) => type === 'state.written').length;
    }
  }
  if (writes !== turns) throw new Error(`The log has ${turns} turns but ${writes} state writes.`);
  return turns;
}

/** The whole database: log, snapshots, read models and indexes. */
export async function storedBytes(store: Store): Promise<number> {
  const [size] = await (store.dialect === 'postgres'
    ? store.sql<{ bytes: number }>`SELECT pg_database_size(current_database()) AS bytes`
    : store.sql<{ bytes: number }>`SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size`);
  return Number(size?.bytes);
}
