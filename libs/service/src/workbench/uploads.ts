import { randomBytes } from 'node:crypto';
import type { AddToUpload, GivenFile, UploadView } from '#lib/api';
import { Refusal } from '#lib/rules';
import type { Parts } from '../parts.js';

export const MOST_FILE_BYTES = 32 * 1024 * 1024;
/** Of an account's uploads that nothing has used yet. */
const MOST_PENDING = { bytes: 512 * 1024 * 1024, parts: 10_000 };
const LIFETIME = 60 * 60 * 1000;

type Storage = Pick<Parts, 'store' | 'clock' | 'options'>;

function requireSize({ options: { fileBytes = MOST_FILE_BYTES } }: Storage, size: number): void {
  if (size > fileBytes)
    throw new Refusal('over_limit', `A file has at most ${fileBytes} bytes (MUSTER_MAX_FILE_BYTES).`);
}

function decoded(data: string): Buffer {
  // Node skips whatever is not base64, which would damage the file without a word.
  if (!/^[\w+/\r\n-]*(={1,2}\r?\n?)?$/.test(data)) throw new Refusal('invalid', 'data must be the bytes in base64.');
  return Buffer.from(data, 'base64');
}

function noSuchUpload(id: string): Refusal {
  return new Refusal('not_found', `No upload ${JSON.stringify(id)}. An upload is kept for an hour: send it again.`);
}

export function dropLapsedUploads({ store, clock }: Storage): Promise<unknown> {
  return store.sql`DELETE FROM uploads WHERE expires_at <= ${clock.now()}`;
}

export async function addToUpload(storage: Storage, account: string, part: AddToUpload): Promise<UploadView> {
  const { store, clock } = storage;
  const data = decoded(part.data);
  await dropLapsedUploads(storage);
  const id = part.id ?? randomBytes(16).toString('base64url');
  const [last] = await store.sql<{ start: number; size: number; expires_at: number }>`
    SELECT start, size, expires_at FROM uploads WHERE account = ${account} AND id = ${id} ORDER BY start DESC LIMIT 1`;
  if (part.id && !last) throw noSuchUpload(id);
  const had = last ? last.start + last.size : 0;
  const { offset = had } = part;
  const size = offset + data.length;
  if (last && data.length === 0) return { id, size: had };
  requireSize(storage, size);
  if (offset === had) {
    const [pending] = await store.sql<{ bytes: number | null; parts: number }>`
      SELECT sum(size) AS bytes, count(*) AS parts FROM uploads WHERE account = ${account} AND used = 0`;
    if (Number(pending?.bytes) + data.length > MOST_PENDING.bytes || Number(pending?.parts) >= MOST_PENDING.parts)
      throw new Refusal('overloaded', 'This account has too many unused uploads. Each lapses after an hour.');
    const stored = await store.sql`
      INSERT INTO uploads VALUES (${account}, ${id}, ${offset}, ${data.length}, ${last?.expires_at ?? clock.now() + LIFETIME}, 0, ${data})
      ON CONFLICT (account, id, start) DO UPDATE SET size = excluded.size, data = excluded.data WHERE uploads.size = 0
      RETURNING start`;
    if (stored.length > 0) return { id, size };
  }
  const same = await store.sql`
    SELECT start FROM uploads WHERE account = ${account} AND id = ${id} AND start = ${offset} AND data = ${data}`;
  if (same.length === 0)
    throw new Refusal('conflict', `The upload has ${had} bytes, so its next part has that offset.`);
  return { id, size: Math.max(had, size) };
}

export async function readUpload({ store, clock }: Storage, account: string, id: string): Promise<Buffer> {
  const rows = await store.sql<{ data: Uint8Array }>`
    SELECT data FROM uploads WHERE account = ${account} AND id = ${id} AND expires_at > ${clock.now()} ORDER BY start`;
  if (rows.length === 0) throw noSuchUpload(id);
  await store.sql`UPDATE uploads SET used = 1 WHERE account = ${account} AND id = ${id} AND used = 0`;
  return Buffer.concat(rows.map(({ data }) => data));
}

type Source = Omit<GivenFile, 'name'>;

/** Refuses a file that `bytesOf` could not give, without reading it. */
export async function requireFile(storage: Storage, account: string, { data, upload }: Source): Promise<void> {
  const { store, clock } = storage;
  if ((data === undefined) === (upload === undefined))
    throw new Refusal('invalid', 'Give a file either as data or as upload.');
  if (upload === undefined) return requireSize(storage, decoded(data ?? '').length);
  const rows = await store.sql`
    SELECT start FROM uploads WHERE account = ${account} AND id = ${upload} AND expires_at > ${clock.now()} LIMIT 1`;
  if (rows.length === 0) throw noSuchUpload(upload);
}

/** The bytes of a file that a request has inline, or names as an upload. */
export async function bytesOf(storage: Storage, account: string, file: Source): Promise<Buffer> {
  await requireFile(storage, account, file);
  return file.upload === undefined ? decoded(file.data ?? '') : readUpload(storage, account, file.upload);
}
