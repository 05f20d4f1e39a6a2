import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { Option } from 'commander';
import type { GivenFile, MusterClient } from '#lib/client';
import { UsageError } from '../failure.js';

/** The server says what it takes. No operator can allow more than this. */
const MOST_BYTES = 128 * 1024 * 1024;
const PART_BYTES = 1024 * 1024;

export function attachOption(): Option {
  return new Option('--attach <file>', 'send a file of up to 32 MiB with it; can be repeated').argParser(
    (file: string, earlier: string[] = []) => [...earlier, file],
  );
}

async function readLocal(path: string): Promise<Buffer> {
  const data = await buffer(createReadStream(path, { end: MOST_BYTES })).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(`Cannot read ${path}: ${getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message}.`);
  });
  if (data.length > MOST_BYTES)
    throw new UsageError(`${path} is larger than any server takes. The usual limit is 32 MiB.`);
  return data;
}

async function send(client: MusterClient, data: Buffer): Promise<string> {
  let id: string | undefined;
  for (let offset = 0; id === undefined || offset < data.length; offset += PART_BYTES)
    ({ id } = await client.call('upload.add', {
      id,
      offset,
      data: data.toString('base64', offset, offset + PART_BYTES),
    }));
  return id;
}

/** Sends a local file in parts, and gives the ID of its upload. */
export async function upload(client: MusterClient, path: string): Promise<string> {
  return send(client, await readLocal(path));
}

/** The `attachments` of a message. Nothing is sent unless all the files can be read. */
export async function attachments(client: MusterClient, paths: string[] = []): Promise<GivenFile[] | undefined> {
  const files = await Promise.all(paths.map(async (path) => ({ name: basename(path), data: await readLocal(path) })));
  const sent: GivenFile[] = [];
  for (const { name, data } of files) sent.push({ name, upload: await send(client, data) });
  return sent.length > 0 ? sent : undefined;
}
