import { existsSync } from 'node:fs';
import { appendFile, mkdir, mkdtemp, readdir, realpath, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { BackupFile, BackupFiles } from '#lib/api';
import { Folder, PART_BYTES, readRange, type Entry } from '#lib/files';
import { Refusal } from '#lib/rules';

const PAGE_ENTRIES = 1000;

/**
 * Of each life of each team: its workspace, its missions' repositories, and the homes of its MCP servers. The homes of
 * screens and of servers that are given a key stay out, since they may hold logins in the clear.
 */
const KEPT = /^[\w-]{16}(\/\d+(\/(files|private\/(mission-\d+|mcp%20[\w-]+))(\/.+)?|\/private)?)?$/s;

const isKept = (path: string): boolean => KEPT.test(path);

/** About a megabyte of the files under `root`, each as it is now. Commands may be changing them meanwhile. */
export async function readFiles(root: string | undefined, cursor: string | undefined): Promise<BackupFiles> {
  const items: BackupFile[] = [];
  if (!root || !existsSync(root)) return { items, next: null };
  const folder = new Folder(await realpath(root));
  // An offset of 0 means that the entry is done.
  const [, offset, after] = /^(\d{1,15}) (.*)$/s.exec(cursor ?? '0 ') ?? [];
  if (after === undefined) throw new Refusal('invalid', 'after must be the "next" of an earlier page.');
  let room = PART_BYTES;
  let next: string | null = null;

  /** Gives whether the page has room for more. */
  async function take(path: string, read: () => Promise<BackupFile & { resume?: number }>): Promise<boolean> {
    const { resume = 0, ...item } = await read().catch((error: unknown): BackupFile & { resume?: number } => {
      if (!(error instanceof Refusal)) throw error;
      return { path, type: 'unreadable' };
    });
    room -= path.length + (item.target?.length ?? 0);
    if (items.push(item) < PAGE_ENTRIES && room > 0 && resume === 0) return true;
    next = `${resume} ${path}`;
    return false;
  }
  const part = (path: string, from: number): Promise<BackupFile & { resume: number }> =>
    folder.open(path, async (file, { size, mode }) => {
      const data = await readRange(file, from, Math.max(0, Math.min(room, size - from)));
      room -= data.length;
      const resume = from + data.length < size ? from + data.length : 0;
      return { path, type: 'file', mode: mode & 0o777, offset: from, data: data.toString('base64'), resume };
    });
  const visit = ({ path, stats }: Entry): boolean | Promise<boolean> => {
    if (!isKept(path)) return true;
    if (stats.isFile()) return take(path, () => part(path, 0));
    if (stats.isDirectory()) return take(path, () => Promise.resolve({ path, type: 'folder' }));
    if (!stats.isSymbolicLink()) return true;
    return take(path, async () => ({ path, type: 'link', target: await folder.readLink(path) }));
  };

  if (Number(offset) === 0 || (await take(after, () => part(after, Number(offset)))))
    await folder.walk('.', visit, { after, enters: isKept });
  return { items, next };
}

/** Writes a backup's files out of sight, until the backup has proved whole. */
export class Unpacking {
  private draft: string | undefined;
  /** Only what is made here can be written into, so no path and no link leads elsewhere. */
  private readonly folders = new Set(['.']);
  private file: string | undefined;

  constructor(private readonly root: string | undefined) {}

  async add({ path, type, mode = 0o600, offset, data = '', target = '' }: BackupFile): Promise<void> {
    if (type === 'unreadable' || (type === 'folder' && !this.root)) return;
    if (!this.root) {
      const message = "This backup holds teams' files. Set MUSTER_WORKSPACES to a folder for them, or add --no-files.";
      throw new Refusal('conflict', message);
    }
    if (!isKept(path) || !this.folders.has(dirname(path)) || (offset && path !== this.file))
      throw new Refusal('invalid', `No backup has a file ${JSON.stringify(path)} there. Nothing was restored.`);
    if (!this.draft) await mkdir(this.root, { recursive: true, mode: 0o700 });
    const place = join((this.draft ??= await mkdtemp(join(this.root, '.restoring-'))), path);
    this.file = type === 'file' ? path : undefined;
    if (type === 'link') return symlink(target, place);
    if (type === 'folder') {
      await mkdir(place, { mode: 0o700 });
      this.folders.add(path);
      return;
    }
    // Its owner must be able to add the later parts.
    await appendFile(place, data, {
      encoding: 'base64',
      flag: offset ? 'a' : 'ax',
      mode: (mode & 0o777) | 0o600,
      flush: true,
    });
  }

  /** A team whose folder is there already, on a volume that outlived the database, keeps it. Gives how many did. */
  async putInPlace(): Promise<number> {
    const { root, draft } = this;
    if (!root || !draft) return 0;
    const streams = await readdir(draft);
    const missing = streams.filter((stream) => !existsSync(join(root, stream)));
    for (const stream of missing) await rename(join(draft, stream), join(root, stream));
    return streams.length - missing.length;
  }

  async clear(): Promise<void> {
    if (this.draft) await rm(this.draft, { recursive: true, force: true });
  }
}

/** Counts the files that go by. */
export class FileCount {
  files = 0;
  readonly unreadable: string[] = [];

  note(items: BackupFile[]): void {
    for (const { path, type, offset } of items) {
      if (type === 'unreadable') this.unreadable.push(path);
      if (type === 'file' && offset === 0) this.files++;
    }
  }
}
