import { join } from 'node:path';
import type { StoreLocation } from '../../../dist/libs/log/src/index.js';
import { startPostgres } from '../machine/postgres.js';
import { scratchFolder } from '../machine/programs.js';
import { SECRET, TOKEN } from './relay.js';

export const STORE_KINDS = ['embedded', 'postgres'] as const;
export type StoreKind = (typeof STORE_KINDS)[number];

export interface Database extends AsyncDisposable {
  /** For `Muster.open`. */
  store: StoreLocation;
  /** For a server. */
  env: Record<string, string>;
}

export async function newDatabase(kind: StoreKind): Promise<Database> {
  const keys = { MUSTER_SECRET: SECRET, MUSTER_TOKEN: TOKEN };
  if (kind === 'postgres') {
    const { url, [Symbol.asyncDispose]: stop } = await startPostgres();
    return { store: { url }, env: { ...keys, MUSTER_DATABASE_URL: url }, [Symbol.asyncDispose]: stop };
  }
  const folder = scratchFolder();
  return {
    store: { file: join(folder.path, 'muster.db') },
    env: { ...keys, MUSTER_DATA: folder.path },
    [Symbol.asyncDispose]: async () => folder[Symbol.dispose](),
  };
}
