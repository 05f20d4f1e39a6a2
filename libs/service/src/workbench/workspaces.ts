import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Folder } from '#lib/files';
import { Refusal } from '#lib/rules';
import type { Team } from '#lib/team';
import type { Options } from '../options.js';

/** Names one life of a team. A `ToolScope` is one. */
export interface TeamRef {
  stream: string;
  team: Pick<Team, 'born'>;
}

/** Where teams keep their files: `<root>/<stream>/<born>/<purpose>`, so a namesake starts with none. */
export class Workspaces {
  readonly root: string | undefined;
  /** Why there is no root. */
  readonly problem: string | undefined;

  constructor({ env, data, natsUrl, store }: Pick<Options, 'env' | 'data' | 'natsUrl' | 'store'>) {
    // A team moves between nodes, and its files would stay behind on a node's own disk.
    const clustered = natsUrl !== undefined && 'url' in store;
    const given = env.MUSTER_WORKSPACES || (data && !clustered ? join(data, 'workspaces') : undefined);
    this.root = given && resolve(given);
    const needed = clustered ? 'a volume that all nodes share' : 'a folder for them';
    this.problem = given ? undefined : `This server keeps no files for teams. Set MUSTER_WORKSPACES to ${needed}.`;
  }

  /** Makes the folder if need be. Its path has no link in it. */
  async folder({ stream, team }: TeamRef, purpose: string): Promise<string> {
    if (!this.root) throw new Refusal('conflict', this.problem ?? '');
    const path = join(this.root, stream, String(team.born), purpose);
    await mkdir(path, { recursive: true, mode: 0o700 });
    return realpath(path);
  }

  /** Removes the files of every team that has had this stream. */
  async erase(stream: string): Promise<void> {
    if (!this.root || !existsSync(join(this.root, stream))) return;
    await new Folder(await realpath(this.root)).remove(stream);
  }
}
