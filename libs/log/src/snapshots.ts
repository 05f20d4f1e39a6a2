import { promisify } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { constants, gunzip, gzip } from 'node:zlib';
import type { Seq } from '#lib/rules';
import type { Head } from './format.js';
import type { Store } from './store.js';

/** Both run off the main thread, and gzip's checksum tells of damage. */
const [pack, unpack] = [promisify(gzip), promisify(gunzip)];
const QUICKLY = { level: constants.Z_BEST_SPEED, chunkSize: 1024 * 1024 };

/** Older snapshots let an audit reach any point quickly. At most one is kept for this many events. */
export const SNAPSHOT_GAP = 5000;
const MOST_KEPT = 256;
/** About half of what the events themselves take. */
const KEPT_BYTES_PER_EVENT = 150;
const FROZEN_BYTES_PER_EVENT = 400;

/** The events until the next snapshot. A larger state is saved less often, so that the cost per event stays the same. */
export function gapAfter(frozenBytes: number): number {
  return Math.max(SNAPSHOT_GAP, frozenBytes / FROZEN_BYTES_PER_EVENT);
}

/** V8's format keeps the maps and shared references of a state, but one engine may not read another's. */
function versionOf(shape: number): string {
  return `${shape}/${process.versions.v8.split('.')[0]}`;
}

export function freeze(state: unknown): Buffer {
  return serialize(state);
}

export async function saveSnapshot(
  store: Store,
  stream: string,
  shape: number,
  head: Head,
  state: Buffer,
): Promise<void> {
  const packed = await pack(state, QUICKLY);
  await store.sql`
    INSERT INTO snapshots VALUES (${stream}, ${versionOf(shape)}, ${head.seq}, ${head.hash}, ${packed})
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
  const needed = Math.max(latest.seq / MOST_KEPT, latest.bytes / KEPT_BYTES_PER_EVENT);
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
  try {
    const bytes = await unpack(row.state, QUICKLY);
    return { head: { seq: row.seq, hash: row.hash }, state: deserialize(bytes), bytes: bytes.length };
  } catch {
    return undefined;
  }
}
