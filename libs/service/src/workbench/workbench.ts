import { Sandbox } from '#lib/sandbox';
import { Feature } from '../feature.js';
import type { Parts } from '../parts.js';
import { Workspaces, type TeamRef } from './workspaces.js';

/** Where agents do their work: the teams' files, and the sandbox for commands. */
export class Workbench extends Feature {
  readonly workspaces: Workspaces;
  readonly sandbox: Sandbox;

  constructor(parts: Parts) {
    super(parts);
    const { env = process.env, data } = parts.options;
    this.workspaces = new Workspaces(parts.options);
    const hidden = [data, this.workspaces.root].filter((folder) => folder !== undefined);
    this.sandbox = new Sandbox({ env, guard: parts.models.guard, hidden });
  }

  /** The folder that a team's members and people share. Commands may have put anything in it, links too. */
  workspaceOf(team: TeamRef): Promise<string> {
    return this.workspaces.folder(team, 'files');
  }

  /** A folder of the team beside its workspace, which no member sees. It is erased with the team. */
  privateFolderOf(team: TeamRef, name: string): Promise<string> {
    return this.workspaces.folder(team, `private/${encodeURIComponent(name).replaceAll('.', '%2E')}`);
  }

  override close(): Promise<void> {
    return this.sandbox.close();
  }
}
