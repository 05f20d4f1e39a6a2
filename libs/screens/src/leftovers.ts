import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SWEEP } from './keeper.js';

/** The marks of this process's screens. */
const live = new Set<string>();

/**
 * A note for each screen that runs on this machine, named by its mark. A keeper clears up after a killed server; the
 * notes are for when the keeper was killed too.
 */
export class Leftovers {
  private readonly folder: string;

  constructor(root: string) {
    this.folder = join(root, '.screens', hostname());
  }

  /** Gives a new screen its mark. */
  async note(): Promise<string> {
    const mark = `${process.pid}.${randomUUID()}`;
    live.add(mark);
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await writeFile(join(this.folder, mark), '');
    return mark;
  }

  async clear(mark: string): Promise<void> {
    await promisify(execFile)('/bin/sh', ['-c', SWEEP, 'sh', mark], { env: {} });
    await rm(join(this.folder, mark), { force: true });
    live.delete(mark);
  }

  /** Ends what the screens of dead servers have left. In a container, a dead one may have had this process's ID. */
  async clearAbandoned(): Promise<void> {
    for (const mark of existsSync(this.folder) ? await readdir(this.folder) : []) {
      const server = parseInt(mark);
      if (server === process.pid ? !live.has(mark) : !existsSync(`/proc/${server}`)) await this.clear(mark);
    }
  }
}
