import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { ErrandContext } from '#lib/agent';
import { Folder } from '#lib/files';
import type { Instant } from '#lib/rules';
import { foldersInUse, MISSION_WORKSPACE } from '#lib/team';
import type { Workbench } from '../workbench/workbench.js';
import { Checkout, removeIfThere } from './checkout.js';
import { Repository } from './repository.js';

const WORK = 'work';
const AT_ONCE = 8;

export const UNCONFINED =
  'A mission runs the code that its members write, so it needs a sandbox, and MUSTER_SANDBOX is "host". Choose another.';

/** A mission's files on the server, for the length of one errand. */
export class Site {
  private constructor(
    private readonly workbench: Workbench,
    readonly context: ErrandContext,
    private readonly workspace: string,
  ) {}

  static async of(workbench: Workbench, context: ErrandContext): Promise<Site> {
    return new Site(workbench, context, await workbench.workspaceOf(refOf(context)));
  }

  /** Each goal has its own, since a new one may be for another repository. */
  async repository(): Promise<Repository> {
    const name = `mission-${this.context.host.state.mission.current?.began.seq}`;
    return new Repository(await this.workbench.privateFolderOf(refOf(this.context), name), this.context.signal);
  }

  checkout(folder: string): Checkout {
    if (!this.workbench.sandbox.confines) throw new Error(UNCONFINED);
    return new Checkout(this.workbench.sandbox, this.workspace, folder, this.context.signal);
  }

  make(folder: string): Promise<void> {
    return new Folder(this.workspace, folder).make();
  }

  async archive(time: Instant): Promise<void> {
    const stamp = new Date(time).toISOString().replace(/[-:.]/g, '');
    const path = join(this.workspace, MISSION_WORKSPACE);
    await rename(path, `${path}_${stamp}`).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
  }

  /** Leaves a file alone that `mayBeThere` and is as it should be, since reading is far cheaper than a synced write. */
  async write(
    documents: Map<string, string | Uint8Array>,
    mayBeThere = (_path: string): boolean => false,
  ): Promise<void> {
    const folder = new Folder(this.workspace, MISSION_WORKSPACE);
    const pending = documents.entries();
    const writer = async (): Promise<void> => {
      for (const [path, content] of pending) {
        this.context.signal.throwIfAborted();
        const old = mayBeThere(path)
          ? await folder.read(path, Buffer.byteLength(content)).catch(() => undefined)
          : undefined;
        if (!old?.equals(Buffer.from(content))) await folder.write(path, content);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, writer));
  }

  clearResult(): Promise<void> {
    return removeIfThere(new Folder(this.workspace, MISSION_WORKSPACE), 'final');
  }

  /** Removes the checkouts that nobody needs any more. They are listed first, so that none is newer than the question. */
  async sweep(): Promise<void> {
    const names = await readdir(join(this.workspace, WORK)).catch(() => []);
    const used = await this.context.host.read(foldersInUse);
    for (const path of names.map((name) => `${WORK}/${name}`).filter((path) => !used.has(path)))
      // Another errand may be removing it too, and the next sweep tries again.
      await new Folder(this.workspace).remove(path).catch(() => undefined);
  }
}

function refOf({ host }: ErrandContext): Parameters<Workbench['workspaceOf']>[0] {
  return { stream: host.stream.id, team: host.state };
}
