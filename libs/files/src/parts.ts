import { digest, readBlob, type Store } from '#lib/log';

/** In base64 it is a mebibyte, which every transport, export page and backup page can carry. */
export const PART_BYTES = 768 * 1024;

/** Stores a file as blobs of a stream, and gives their digests. Call it before logging the event that names them. */
export async function storeParts(store: Store, stream: string, data: Uint8Array): Promise<string[]> {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  const parts: string[] = [];
  for (let start = 0; start < bytes.length; start += PART_BYTES) {
    // A blob is JSON, since an export has it as the data of a line.
    const content = `"${bytes.toString('base64', start, start + PART_BYTES)}"`;
    const name = digest(content);
    await store.sql`INSERT INTO blobs VALUES (${stream}, ${name}, ${content}) ON CONFLICT DO NOTHING`;
    parts.push(name);
  }
  return parts;
}

/** A part in base64. A file's parts can be joined as they are, since none but the last is padded. */
export async function readPart(store: Store, stream: string, part: string): Promise<string | undefined> {
  const content = await readBlob(store, stream, part);
  return content && /^"[\w+/=]*"$/.test(content) ? content.slice(1, -1) : undefined;
}

export async function copyBlobs(store: Store, from: string, to: string, digests: Iterable<string>): Promise<void> {
  for (const name of digests) {
    await store.sql`
      INSERT INTO blobs SELECT ${to}, digest, content FROM blobs
      WHERE owner = ${from} AND digest = ${name} ON CONFLICT DO NOTHING`;
  }
}
