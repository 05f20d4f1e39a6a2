import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { FileView, MessageView, MusterClient } from '#lib/client';
import { Failure } from '../failure.js';
import { collect } from '../lists.js';

/** The regular files in a workspace, or in one of its folders. */
export async function filesOf(client: MusterClient, team: string, path?: string): Promise<FileView[]> {
  return (await collect(client.all('workspace.list', { team, path, limit: 1000 }))).filter(
    ({ type }) => type === 'file',
  );
}

export async function* contentOf(client: MusterClient, team: string, path: string): AsyncGenerator<Buffer> {
  let first: string | undefined;
  for (let offset: number | null = 0; offset !== null;) {
    const part: { data: string; version: string; next: number | null } = await client.call('workspace.read', {
      team,
      path,
      offset,
    });
    if (part.version !== (first ??= part.version)) throw new Failure(`${path} changed while it was read. Try again.`);
    yield Buffer.from(part.data, 'base64');
    offset = part.next;
  }
}

export function download(client: MusterClient, team: string, paths: string[], folder: string): Promise<string[]> {
  return saveUnder(
    folder,
    paths.map((path) => [path, contentOf(client, team, path)]),
  );
}

/** Each goes in a folder named for its message, and one whose name that message has twice gets a number. */
export function downloadAttachments(
  client: MusterClient,
  team: string,
  messages: MessageView[],
  folder: string,
): Promise<string[]> {
  async function* joined(parts: string[]): AsyncGenerator<Buffer> {
    for (const part of parts) yield Buffer.from((await client.call('attachment.read', { team, part })).data, 'base64');
  }
  const files = messages.flatMap(({ id, attachments = [] }) =>
    attachments.map(({ name, parts }, at): Fetched => {
      const isFirst = attachments.findIndex((other) => other.name === name) === at;
      return [join(String(id), isFirst ? '' : String(at + 1), name), joined(parts)];
    }),
  );
  return saveUnder(folder, files);
}

type Fetched = [path: string, content: AsyncIterable<Buffer>];

/** Saves files at their own paths under a local folder, each whole or not at all, and gives where. */
async function saveUnder(folder: string, files: Fetched[]): Promise<string[]> {
  const saved: string[] = [];
  for (const [path, content] of files) {
    const target = join(folder, path);
    const inner = relative(folder, target);
    // An agent chose the name, and on Windows a backslash in it would be a separator.
    if (isAbsolute(inner) || inner.split(sep)[0] === '..') throw new Failure(`${path} would lie outside ${folder}.`);
    await mkdir(dirname(target), { recursive: true });
    const draft = join(dirname(target), `.muster-${process.pid}`);
    try {
      await pipeline(content, createWriteStream(draft));
      await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
    saved.push(target);
  }
  return saved;
}
