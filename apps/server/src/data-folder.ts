import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** What the embedded store keeps in its data folder. `server` says where the process that holds the folder listens. */
export const FILES = { database: 'muster.db', secret: 'secret', token: 'token', server: 'server.json' };

export interface ServerNote {
  url: string;
  token: string;
  pid: number;
}

export function dataFolder(given: string | undefined, env: Record<string, string | undefined>): string {
  return resolve(given ?? (env.MUSTER_DATA || envPaths('muster', { suffix: '' }).data));
}
