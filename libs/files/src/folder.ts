import { randomBytes } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { chmod, link, lstat, mkdir, open, readdir, readlink, rename, rm, rmdir, unlink } from 'node:fs/promises';
import type { FileHandle } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { Refusal } from '#lib/rules';

const { O_RDONLY, O_DIRECTORY, O_NONBLOCK, O_NOFOLLOW } = constants;
const IS_LINUX = process.platform === 'linux';
/** On macOS this is O_NOFOLLOW_ANY, which refuses a link anywhere in the path. */
const NO_LINKS = process.platform === 'darwin' ? 0x20000000 : O_NOFOLLOW;
/** On Linux this is O_PATH, which needs no permission on the directory itself. */
const HOLDING = IS_LINUX ? 0o10000000 : O_RDONLY;
const MOST_LINKS = 40;
const MOST_DEPTH = 64;

/** Listed, but by default entered only when they are asked for by name. */
const BULKY = /(^|\/)(\.git|node_modules|\.muster)$/;

export interface Entry {
  /** From the root of the folder. */
  path: string;
  stats: Stats;
}

/** A directory that is held open. On Linux its entries are reached through the descriptor, whatever its name now means. */
interface Held {
  path: string;
  close(): Promise<void>;
}

async function hold(path: string | Buffer): Promise<Held> {
  const handle = await open(path, HOLDING | O_DIRECTORY | NO_LINKS);
  return { path: IS_LINUX ? `/proc/self/fd/${handle.fd}` : path.toString(), close: () => handle.close() };
}

async function enter(path: string, create: boolean): Promise<Held> {
  return hold(path).catch(async (error: unknown) => {
    if (!create) throw error;
    await mkdir(path).catch(ignoring('EEXIST'));
    return hold(path);
  });
}

function ignoring(...codes: string[]): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (!codes.includes(error.code ?? '')) throw error;
  };
}

function namesIn(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.');
}

/**
 * A folder that untrusted commands write to at the same time. Paths are followed a name at a time, and links are read
 * and never left to the system, so nothing leads out of it even if it is changed midway.
 */
export class Folder {
  readonly path: string;

  /** `base` must be a real path that no command can replace. `inner` narrows the folder to one within it. */
  constructor(
    private readonly base: string,
    private readonly inner = '',
  ) {
    if (namesIn(inner).includes('..')) throw leadsOut(inner);
    this.path = join(base, ...namesIn(inner));
  }

  /** Makes the folder itself. */
  make(): Promise<void> {
    return this.at('.', {}, () => Promise.resolve());
  }

  /** Opens a regular file. Anything else is refused, and a FIFO is not waited for. */
  open<T>(path: string, use: (file: FileHandle, stats: Stats) => Promise<T>): Promise<T> {
    return this.at(path, {}, async (entry) => {
      const file = await open(entry, O_RDONLY | O_NONBLOCK | NO_LINKS);
      try {
        const stats = await file.stat();
        if (!stats.isFile()) throw notAFile(path, stats);
        return await use(file, stats);
      } finally {
        await file.close();
      }
    });
  }

  read(path: string, most: number): Promise<Buffer> {
    return this.open(path, (file, { size }) => {
      if (size > most)
        throw new Refusal('over_limit', `${JSON.stringify(path)} has ${size} bytes, and the limit is ${most}.`);
      return readRange(file, 0, size);
    });
  }

  /** What a link says, wherever that leads. */
  readLink(path: string): Promise<string> {
    return this.at(path, { follow: false }, (entry) => readlink(entry));
  }

  /** Puts a whole file in place, durably. With `keep`, one that is there stays, and the answer is false. */
  write(path: string, content: string | Uint8Array, { keep = false } = {}): Promise<boolean> {
    return this.at(path, { create: true }, async (entry) => {
      const old = await lstat(entry).catch(ignoring('ENOENT'));
      if (old && keep) return false;
      if (old && !old.isFile()) throw notAFile(path, old);
      const draft = `${dirname(entry)}/.muster-${randomBytes(8).toString('hex')}`;
      const file = await open(draft, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL | NO_LINKS);
      try {
        await file.writeFile(content);
        if (old) await file.chmod(old.mode & 0o777);
        await file.sync();
        const placed = await (keep ? link : rename)(draft, entry).then(() => true, ignoring('EEXIST'));
        const parent = await open(dirname(entry), O_RDONLY | O_DIRECTORY);
        await parent.sync().finally(() => parent.close());
        return placed ?? false;
      } finally {
        await Promise.all([file.close(), rm(draft, { force: true })]);
      }
    });
  }

  /** Deletes a file, a link itself, or a folder with all that is in it. */
  async remove(path: string): Promise<void> {
    if (['.', '..'].includes(this.namesOf(path, path).at(-1) ?? '.'))
      throw new Refusal('invalid', 'Name a file or a folder within the workspace.');
    await this.at(path, { follow: false }, removeTree);
  }

  /** Visits what is in a folder, depth first and by name, until `visit` gives false. It follows no link. */
  walk(
    path: string,
    visit: (entry: Entry) => boolean | Promise<boolean>,
    { depth = MOST_DEPTH, after = '', enters = (folder: string): boolean => !BULKY.test(folder) } = {},
  ): Promise<void> {
    async function descend(entry: string, names: string[], left: number, resume: string[]): Promise<boolean> {
      const held = await hold(entry);
      try {
        const [from = '', ...deeper] = resume;
        for (const name of (await readdir(held.path)).sort().filter((name) => name >= from)) {
          const [inner, path] = [`${held.path}/${name}`, [...names, name]];
          const stats = await lstat(inner).catch(ignoring('ENOENT', 'EACCES'));
          if (!stats) continue;
          if (name !== from && !(await visit({ path: path.join('/'), stats }))) return false;
          if (!stats.isDirectory() || left <= 1 || !enters(path.join('/'))) continue;
          const below = descend(inner, path, left - 1, name === from ? deeper : []);
          if ((await below.catch(ignoring('ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES'))) === false) return false;
        }
        return true;
      } finally {
        await held.close();
      }
    }
    return this.at(path, {}, async (entry) => {
      const names = this.namesOf(path, path);
      await descend(entry, names, depth, namesIn(after).slice(names.length));
    });
  }

  /** An absolute path counts if it begins with the folder's own, as what a command prints does. */
  private namesOf(path: string, asked: string): string[] {
    if (path.includes('\0')) throw new Refusal('invalid', 'A path cannot hold a NUL character.');
    if (!isAbsolute(path)) return namesIn(path);
    if (!`${path}/`.startsWith(`${this.path}/`)) throw leadsOut(asked);
    return namesIn(path.slice(this.path.length));
  }

  /** Calls `use` with a path to the entry, of which only the last name can have been swapped. */
  private async at<T>(path: string, { create = false, follow = true }, use: (entry: string) => Promise<T>): Promise<T> {
    const pending = this.namesOf(path, path);
    const held = [await hold(this.base)];
    const within = (name: string): string => `${held.at(-1)?.path}/${name}`;
    const leave = (depth: number): Promise<unknown> => Promise.all(held.splice(depth).map((dir) => dir.close()));
    try {
      for (const name of namesIn(this.inner)) held.push(await enter(within(name), true));
      const root = held.length;
      for (let name = pending.shift(), links = 0; name !== undefined; name = pending.shift()) {
        if (name === '..') {
          if (held.length === root) throw leadsOut(path);
          await leave(held.length - 1);
          continue;
        }
        const isLast = pending.length === 0;
        const target = isLast && !follow ? undefined : await readlink(within(name)).catch(ignoring('EINVAL', 'ENOENT'));
        if (target === undefined && isLast) return await use(within(name));
        if (target === undefined) held.push(await enter(within(name), create && !pending.includes('..')));
        else {
          pending.unshift(...this.namesOf(target, path));
          if (isAbsolute(target)) await leave(root);
        }
        if ((target !== undefined && ++links > MOST_LINKS) || held.length > MOST_DEPTH)
          throw new Refusal('invalid', `${JSON.stringify(path)} goes through too many links or folders.`);
      }
      return await use(within('.'));
    } catch (error) {
      throw explained(error as NodeJS.ErrnoException, path);
    } finally {
      await leave(0);
    }
  }
}

/** `rm -r` would follow a folder that becomes a link while it is at work. */
async function removeTree(entry: string | Buffer): Promise<void> {
  if (!(await lstat(entry)).isDirectory()) return unlink(entry);
  const held = await hold(entry);
  try {
    // Some tools leave folders that cannot be written or read, and old archives leave names that are not UTF-8.
    await chmod(held.path, 0o700);
    for (const name of await readdir(held.path, { encoding: 'buffer' }))
      await removeTree(Buffer.concat([Buffer.from(`${held.path}/`), name])).catch(ignoring('ENOENT'));
  } finally {
    await held.close();
  }
  await rmdir(entry);
}

export async function readRange(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.allocUnsafe(length), position });
  return buffer.subarray(0, bytesRead);
}

function leadsOut(path: string): Refusal {
  return new Refusal('invalid', `${JSON.stringify(path)} leads out of the workspace. Give a path within it.`);
}

function notAFile(path: string, stats: Stats): Refusal {
  return new Refusal('invalid', `${JSON.stringify(path)} is ${stats.isDirectory() ? 'a folder' : 'no regular file'}.`);
}

/** The system's own message would name the server's paths. */
function explained(error: NodeJS.ErrnoException, path: string): Error {
  const words = getSystemErrorMap().get(error.errno ?? 0)?.[1];
  if (!words) return error;
  return new Refusal(error.code === 'ENOENT' ? 'not_found' : 'invalid', `${JSON.stringify(path)}: ${words}.`);
}
