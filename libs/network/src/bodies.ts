/** Stops soon after `most` bytes. They are counted as they are unpacked, since a small response can hold gigabytes. */
export async function readBody({ body }: Response, most: number): Promise<{ bytes: Buffer; cut: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    if ((size += chunk.length) > most) break;
  }
  return { bytes: Buffer.concat(chunks), cut: size > most };
}

/** A body in the charset of its content type. HTML and XML may name theirs in their first lines instead. */
export async function decodeBody(bytes: Buffer, type: string): Promise<string> {
  const { legacyHookDecode, normalizeEncoding } = await import('@exodus/bytes/encoding.js');
  const declared = /html|xml/i.test(type) ? `${type} ${bytes.toString('latin1', 0, 1024)}` : type;
  const [, label = ''] = /(?:charset|encoding)=["']?([\w-]+)/i.exec(declared) ?? [];
  return legacyHookDecode(bytes, normalizeEncoding(label) ?? 'utf-8');
}
