import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { FileView, MusterClient } from '#lib/client';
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

/** Saves files at their own paths under a local folder, each whole or not at all, and gives where. */
export async function download(client: MusterClient, team: string, paths: string[], folder: string): Promise<string[]> {
  const saved: string[] = [];
  for (const path of paths) {
    const target = join(folder, path);
    const inner = relative(folder, target);
    // An agent chose the name, and on Windows a backslash in it would be a separator.
    if (isAbsolute(inner) || inner.split(sep)[0] === '..') throw new Failure(`${path} would lie outside ${folder}.`);
    await mkdir(dirname(target), { recursive: true });
    const draft = join(dirname(target), `.muster-${process.pid}`);
    try {
      await pipeline(contentOf(client, team, path), createWriteStream(draft));
      await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
    saved.push(target);
  }
  return saved;
}
