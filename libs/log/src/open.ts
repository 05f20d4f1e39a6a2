import { openPostgres } from './postgres.js';
import { openSqlite } from './sqlite.js';
import type { Store } from './store.js';

export { StoreLocked } from './sqlite.js';

export type StoreLocation = { file: string } | { url: string };

/** Opens the store and brings its schema up to date. `onError` hears of idle connections that broke. */
export function openStore(
  location: StoreLocation,
  onError: (error: unknown) => void = () => undefined,
): Promise<Store> {
  return 'url' in location ? openPostgres(location.url, onError) : openSqlite(location.file);
}
