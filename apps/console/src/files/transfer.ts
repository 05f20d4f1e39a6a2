import { api } from '../api/session.js';

const PART = 512 * 1024;

export const fromBase64 = (data: string): BlobPart => Uint8Array.from(atob(data), (sign) => sign.charCodeAt(0));

const toBase64 = (bytes: Uint8Array): string => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));

/** Sends a file in parts, and gives the ID by which other operations name it. */
export async function upload(file: Blob): Promise<string> {
  for (let offset = 0, id: string | undefined; ; offset += PART) {
    const data = toBase64(new Uint8Array(await file.slice(offset, offset + PART).arrayBuffer()));
    ({ id } = await api().call('upload.add', { id, offset, data }));
    if (offset + PART >= file.size) return id;
  }
}

export async function readParts(
  read: (offset: number) => Promise<{ data: string; next: number | null }>,
): Promise<BlobPart[]> {
  const parts = [];
  for (let offset: number | null = 0; offset !== null;) {
    const { data, next } = await read(offset);
    parts.push(fromBase64(data));
    offset = next;
  }
  return parts;
}

export function sizeText(bytes: number): string {
  const [unit, size] = bytes < 1e3 ? ['B', 1] : bytes < 1e6 ? ['kB', 1e3] : ['MB', 1e6];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}
