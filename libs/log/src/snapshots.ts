import { hash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import type { Head } from './format.js';
import type { Store } from './store.js';

const CHECKSUM_BYTES = 32;

/** V8's format keeps the maps and shared references of a state, but one engine may not read another's. */
function versionOf(shape: number): string {
  return `${shape}/${process.versions.v8.split('.')[0]}`;
}

export function freeze(state: unknown): Buffer {
  const bytes = serialize(state);
  return Buffer.concat([hash('sha256', bytes, 'buffer'), bytes]);
}

export async function saveSnapshot(
  store: Store,
  stream: string,
  shape: number,
  head: Head,
  state: Buffer,
): Promise<void> {
  await store.sql`
    INSERT INTO snapshots VALUES (${stream}, ${versionOf(shape)}, ${head.seq}, ${head.hash}, ${state})
    ON CONFLICT (stream) DO UPDATE SET version = excluded.version, seq = excluded.seq, hash = excluded.hash, state = excluded.state`;
}

/** A snapshot is only a cache: one that is of another version, damaged, or not of this log counts as none. */
export async function loadSnapshot(
  store: Store,
  stream: string,
  shape: number,
): Promise<{ head: Head; state: unknown; bytes: number } | undefined> {
  const [row] = await store.sql<Head & { state: Buffer }>`
    SELECT seq, hash, state FROM snapshots s WHERE stream = ${stream} AND version = ${versionOf(shape)} AND hash = (
      SELECT c.hash FROM commits c WHERE c.stream = s.stream AND c.first_seq <= s.seq ORDER BY c.first_seq DESC LIMIT 1)`;
  if (!row) return undefined;
  const bytes = row.state.subarray(CHECKSUM_BYTES);
  if (!hash('sha256', bytes, 'buffer').equals(row.state.subarray(0, CHECKSUM_BYTES))) return undefined;
  return { head: { seq: row.seq, hash: row.hash }, state: deserialize(bytes), bytes: bytes.length };
}
