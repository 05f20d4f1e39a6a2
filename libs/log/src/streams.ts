import { digest } from './format.js';

/** Fixed for the life of an installation: it decides which lease covers which stream. */
export const SHARDS = 64;

export interface StreamRef {
  id: string;
  kind: string;
  account: string;
  shard: number;
}

/** A stream's ID follows from its name, so any node can route a request without asking the database. */
export function streamFor(kind: string, account: string, name: string): StreamRef {
  const id = digest(`${kind}/${account}/${name}`).slice(0, 16);
  return { id, kind, account, shard: Buffer.from(id, 'base64url').readUInt8() % SHARDS };
}
