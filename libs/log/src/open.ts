import { migrations } from '../../../migrations/index.js';
import { openPostgres } from './postgres.js';
import { openSqlite } from './sqlite.js';
import type { Migrations, Store } from './store.js';

export { StoreLocked } from './sqlite.js';

export type StoreLocation = { file: string } | { url: string };

/** The migrations of the version that had run those with these names, or nothing if it is no earlier one nor this. */
export function schemaOf(names: string[]): Migrations | undefined {
  return names.every((name, at) => name === migrations[at]?.name) ? migrations.slice(0, names.length) : undefined;
}

/** Opens the store and brings it up to `schema`. `onError` hears of idle connections that broke. */
export function openStore(
  location: StoreLocation,
  onError: (error: unknown) => void = () => undefined,
  schema: Migrations = migrations,
): Promise<Store> {
  return 'url' in location ? openPostgres(location.url, schema, onError) : openSqlite(location.file, schema);
}
