import { fairLength, firstPart } from '#lib/json';
import type { Store } from '#lib/log';
import type { Attachment } from '#lib/team';
import { contentOf, PDF, type Content } from './content.js';
import { storeParts } from './parts.js';

/** With one message or result. */
export const MOST_FILES = 20;
/** Of all of them together. It leaves room in a context window of 32,000 tokens. */
const MOST_CHARACTERS = 60_000;

/** Stores a file beside a stream's log, and gives what an event says of it. */
export async function attachmentOf(
  store: Store,
  stream: string,
  name: string,
  data: Uint8Array,
  signal?: AbortSignal,
): Promise<Attachment> {
  // A damaged or locked PDF is still delivered, as any file is that a model cannot read.
  const { mediaType, text, pictures } = await contentOf(data, signal).catch((): Content => ({ mediaType: PDF }));
  signal?.throwIfAborted();
  const parts = await storeParts(store, stream, data);
  return { name, media_type: mediaType, size: data.length, parts, text: text?.slice(0, MOST_CHARACTERS + 1), pictures };
}

export function withTextsCut(files: Attachment[]): Attachment[] {
  const length = fairLength(
    files.map(({ text = '' }) => text),
    MOST_CHARACTERS,
  );
  return files.map((file) =>
    file.text && file.text.length > length ? { ...file, text: firstPart(file.text, length), cut: true } : file,
  );
}
