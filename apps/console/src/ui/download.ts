/** Always as bytes: a file that an agent wrote must never be opened as a page of this origin. */
export function download(name: string, parts: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
