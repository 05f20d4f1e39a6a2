import { isUtf8 } from 'node:buffer';
import { extract } from './extract.js';

/** What all providers take. In base64 that size is Anthropic's limit of 5 MB. */
const IMAGES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const MOST_SHOWN_BYTES = 3_750_000;
const MOST_SHOWN_PAGES = 20;
export const PDF = 'application/pdf';

/** What a model can make of a file. With neither text nor pictures, nothing. */
export interface Content {
  mediaType: string;
  text?: string;
  /** It can be shown as it is, and makes this many images or pages. */
  pictures?: number;
}

/** The text that these bytes are, if they are any. */
export function asText(data: Uint8Array): string | undefined {
  if (data[0] === 0xff && data[1] === 0xfe) return new TextDecoder('utf-16le').decode(data);
  if (data[0] === 0xfe && data[1] === 0xff) return new TextDecoder('utf-16be').decode(data);
  return isUtf8(data) && !data.includes(0) ? new TextDecoder().decode(data) : undefined;
}

/** Goes by the bytes alone: a provider refuses an image whose stated type is wrong. */
export async function contentOf(data: Uint8Array, signal?: AbortSignal): Promise<Content> {
  const isPdf = Buffer.from(data.subarray(0, 5)).toString() === '%PDF-';
  const fits = data.length <= MOST_SHOWN_BYTES;
  if (isPdf) {
    const { text, pages = 0 } = await extract({ type: 'pdf', data: new Uint8Array(data) }, signal);
    // Text suits every model and costs a fraction, so only a scan goes as it is.
    if (text) return { mediaType: PDF, text };
    return { mediaType: PDF, pictures: fits && pages <= MOST_SHOWN_PAGES ? pages : undefined };
  }
  const text = asText(data);
  if (text !== undefined) return { mediaType: 'text/plain', text };
  const { fileTypeFromBuffer } = await import('file-type');
  const { mime = 'application/octet-stream' } = (await fileTypeFromBuffer(data).catch(() => undefined)) ?? {};
  return { mediaType: mime, pictures: fits && IMAGES.includes(mime) ? 1 : undefined };
}
