import { hash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import type { Seq } from '#lib/rules';
import type { Head } from './format.js';
import type { Store } from './store.js';

const CHECKSUM_BYTES = 32;

/** Older snapshots let an audit reach any point quickly. At most one is kept for this many events. */
export const SNAPSHOT_GAP = 20_000;
const MOST_KEPT = 64;
const BYTES_PER_EVENT = 20;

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
    ON CONFLICT (stream, seq) DO UPDATE SET version = excluded.version, hash = excluded.hash, state = excluded.state`;
  await thin(store, stream, shape);
}

/** Keeps the latest snapshot, and an evenly spread series of older ones that is bounded in number and in bytes. */
async function thin(store: Store, stream: string, shape: number): Promise<void> {
  const all = await store.sql<{ seq: Seq; version: string; bytes: number }>`
    SELECT seq, version, length(state) AS bytes FROM snapshots WHERE stream = ${stream} ORDER BY seq`;
  const latest = all.pop();
  if (!latest) return;
  // The first of each stretch is kept. Stretches only ever double, so what one needs was not dropped earlier.
  const needed = Math.max(latest.seq / MOST_KEPT, latest.bytes / BYTES_PER_EVENT);
  const stretch = SNAPSHOT_GAP * 2 ** Math.max(0, Math.ceil(Math.log2(needed / SNAPSHOT_GAP)));
  let covered = 0;
  const dropped: Seq[] = [];
  for (const { seq, version } of all) {
    const place = Math.floor(seq / stretch);
    if (version === versionOf(shape) && place > covered) covered = place;
    else dropped.push(seq);
  }
  if (dropped.length > 0) await store.sql`DELETE FROM snapshots WHERE stream = ${stream} AND seq IN (${() => dropped})`;
}

/** The latest one up to `atMost`. It is only a cache: one that is of another version, damaged, or not of this log counts as none. */
export async function loadSnapshot(
  store: Store,
  stream: string,
  shape: number,
  atMost: Seq = Number.MAX_SAFE_INTEGER,
): Promise<{ head: Head; state: unknown; bytes: number } | undefined> {
  const [row] = await store.sql<Head & { state: Buffer }>`
    SELECT seq, hash, state FROM snapshots s WHERE stream = ${stream} AND version = ${versionOf(shape)} AND hash = (
      SELECT c.hash FROM commits c WHERE c.stream = s.stream AND c.first_seq <= s.seq ORDER BY c.first_seq DESC LIMIT 1)
      AND seq <= ${atMost} ORDER BY seq DESC LIMIT 1`;
  if (!row) return undefined;
  const bytes = row.state.subarray(CHECKSUM_BYTES);
  if (!hash('sha256', bytes, 'buffer').equals(row.state.subarray(0, CHECKSUM_BYTES))) return undefined;
  try {
    return { head: { seq: row.seq, hash: row.hash }, state: deserialize(bytes), bytes: bytes.length };
  } catch {
    return undefined;
  }
}
