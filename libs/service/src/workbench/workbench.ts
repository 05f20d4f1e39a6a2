import type { StreamRef } from '#lib/log';
import { Sandbox } from '#lib/sandbox';
import { Feature } from '../feature.js';
import type { Parts } from '../parts.js';
import { dropUsedUploads } from './uploads.js';
import { Workspaces, type TeamRef } from './workspaces.js';

const TRIAL: TeamRef = { stream: 'trial', team: { born: 0 } };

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

  /** Tries a command where the workspaces are, and says why it did not run. */
  async sandboxProblem(): Promise<string | undefined> {
    return this.workspaces.problem ?? this.sandbox.problem(await this.workspaces.folder(TRIAL, 'files'));
  }

  /** Destroys the files of every team that has had this stream. */
  override async erased({ id, account }: StreamRef): Promise<void> {
    await dropUsedUploads(this.parts, account);
    await this.workspaces.erase(id);
  }

  override close(): Promise<void> {
    return this.sandbox.close();
  }
}
