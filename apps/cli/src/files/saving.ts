import { once } from 'node:events';
import { createWriteStream, existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { UsageError } from '../failure.js';

/** Lets `write` fill a file that only this user can read, and that has its name only once it is whole and on disk. */
export async function saveWhole<T>(
  path: string,
  force: boolean | undefined,
  write: (output: Writable) => Promise<T>,
): Promise<T> {
  if (!force && existsSync(path)) throw new UsageError(`${path} exists. Choose another name, or add --force.`);
  const partial = `${path}.${process.pid}.partial`;
  const output = createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true });
  await once(output, 'open');
  try {
    const result = await write(output);
    await rename(partial, path);
    return result;
  } finally {
    output.destroy();
    await rm(partial, { force: true });
  }
}
