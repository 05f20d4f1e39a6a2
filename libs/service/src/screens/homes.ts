import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { Folder } from '#lib/files';
import type { Member, Team } from '#lib/team';

const HOME = /^screen-\d+$/;

/** The name of a member's private folder. No other member of any of the stream's teams has had its ID. */
export function homeOf({ id }: Member): string {
  return `screen-${id}`;
}

/** Deletes the homes, and so the logins, of members that are gone, those of a deleted team among them. */
export async function dropHomes(root: string | undefined, stream: string, team: Team): Promise<void> {
  if (!root || !existsSync(join(root, stream))) return;
  const folder = await realpath(join(root, stream));
  for (const life of await readdir(folder)) {
    const within = join(life, 'private');
    for (const name of existsSync(join(folder, within)) ? await readdir(join(folder, within)) : [])
      if (HOME.test(name) && ![...team.members.values()].some((member) => homeOf(member) === name))
        await new Folder(folder).remove(join(within, name));
  }
}
