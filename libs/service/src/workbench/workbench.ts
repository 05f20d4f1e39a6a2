import { Folder } from '#lib/files';
import { listed } from '#lib/json';
import type { StreamRef } from '#lib/log';
import { sender } from '#lib/network';
import { Sandbox } from '#lib/sandbox';
import { isEquipped, type Member } from '#lib/team';
import type { OutsideTool, ToolScope } from '#lib/tools';
import { FIRST_ACCOUNT } from '../access/roles.js';
import { Feature } from '../feature.js';
import type { Parts } from '../parts.js';
import { skillRead, skillsOf } from './skills/skills.js';
import { fileTools } from './tools/files.js';
import { keepOutput, shortened, SHOWN } from './tools/long-output.js';
import { hostsOf, TERMINAL, terminal } from './tools/terminal.js';
import { webFetch } from './tools/web-fetch.js';
import { NO_SEARCH, searchService, webSearch, type SearchWeb } from './tools/web-search.js';
import { dropLapsedUploads } from './uploads.js';
import { Workspaces, type TeamRef } from './workspaces.js';

const TRIAL: TeamRef = { stream: 'trial', team: { born: 0 } };
const WEB_STALL = 30_000;
const SWEEP = 10 * 60_000;
/** For a member that could not read the rest in a file. */
const SHOWN_WITHOUT_FILES = 100_000;

const FILE_READ = { name: 'file_read', toolset: 'files' };

/** Where agents do their work: the teams' files, the sandbox for commands, the web and skills. */
export class Workbench extends Feature {
  readonly workspaces: Workspaces;
  readonly sandbox: Sandbox;
  private readonly webFetch: OutsideTool;
  private readonly searchService: SearchWeb | undefined;
  private readonly made = new WeakMap<Member, { revised: number; workplace: unknown; tools: OutsideTool[] }>();
  private trial: Promise<string | undefined> | undefined;
  private sweeping: NodeJS.Timeout | undefined;

  constructor(parts: Parts) {
    super(parts);
    const { env, data } = parts.options;
    const { guard } = parts.models;
    this.workspaces = new Workspaces(parts.options);
    const hidden = [data, this.workspaces.root].filter((folder) => folder !== undefined);
    this.sandbox = new Sandbox({ env, guard, hidden });
    // A model chooses these addresses, so they are guarded for the operator's teams too.
    this.webFetch = webFetch(sender(WEB_STALL, guard));
    this.searchService = searchService(env, sender(WEB_STALL, undefined));
  }

  /** The folder that a team's members and people share. Commands may have put anything in it, links too. */
  workspaceOf(team: TeamRef): Promise<string> {
    return this.workspaces.folder(team, 'files');
  }

  /** A folder of the team beside its workspace, which no member sees. It is erased with the team. */
  privateFolderOf(team: TeamRef, name: string): Promise<string> {
    return this.workspaces.folder(team, `private/${encodeURIComponent(name).replaceAll('.', '%2E')}`);
  }

  /** The root of a member's file tools and terminal. */
  async workplaceOf(scope: ToolScope): Promise<Folder> {
    return new Folder(await this.workspaceOf(scope), scope.member.workplace?.folder);
  }

  override tools(scope: ToolScope): OutsideTool[] {
    const { member, team } = scope;
    const { workplace } = member;
    let made = this.made.get(member);
    if (made?.revised !== team.revised || made.workplace !== workplace)
      this.made.set(member, (made = { revised: team.revised, workplace, tools: this.toolsFor(scope) }));
    return made.tools;
  }

  override async problems(scope: ToolScope): Promise<string[]> {
    const { team, member } = scope;
    const { skills = [] } = member.profile;
    const own = this.tools(scope).filter(({ name, toolset = name }) => isEquipped(team, member, { name, toolset }));
    const has = (wanted: string): boolean => own.some(({ name, toolset }) => name === wanted || toolset === wanted);
    const known = skillsOf(team).map(({ name }) => name);
    const strange = skills.filter((name) => !known.includes(name));
    const problems = {
      terminal: has('terminal') && (await this.knownSandboxProblem()),
      files: has('files') && this.workspaces.problem,
      web_search: has('web_search') && !(await this.canSearch(scope).catch(() => true)) && NO_SEARCH,
      skills: has('skills')
        ? strange.length > 0 && `there is no skill ${listed(strange)}. Skills: ${listed(known)}.`
        : skills.length > 0 && 'it lists skills, but skills is not among its tools.',
    };
    return Object.entries(problems).flatMap(([tool, why]) =>
      why ? `${member.name} cannot use "${tool}": ${why}` : [],
    );
  }

  /** Takes the account's secrets out of a call's output. If it is long, cuts it and keeps the whole as a file. */
  async refine(given: string, scope: ToolScope, call: number): Promise<string> {
    const output = (await this.parts.features.connectors.redactor(scope.account))(given);
    if (output.length <= SHOWN) return output;
    const canRead = [FILE_READ, TERMINAL].some((tool) => isEquipped(scope.team, scope.member, tool));
    if (!canRead && output.length <= SHOWN_WITHOUT_FILES) return output;
    // The call has had its effect, so its result must not be lost for want of a place to keep it.
    const path = await this.workplaceOf(scope)
      .then((folder) => keepOutput(folder, call, output))
      .catch(() => undefined);
    return shortened(output, canRead && path ? SHOWN : SHOWN_WITHOUT_FILES, path);
  }

  /** Tries a command where the workspaces are, and says why it did not run. */
  async sandboxProblem(): Promise<string | undefined> {
    return (
      this.workspaces.problem ??
      this.workspaces.folder(TRIAL, 'files').then(
        (folder) => this.sandbox.problem(folder),
        (error: Error) => `The workspaces cannot be written: ${error.message}. Check MUSTER_WORKSPACES.`,
      )
    );
  }

  override erased({ id }: StreamRef): Promise<void> {
    return this.workspaces.erase(id);
  }

  override start(): void {
    this.sweeping = setInterval(() => void dropLapsedUploads(this.parts).catch(() => undefined), SWEEP).unref();
  }

  override close(): Promise<void> {
    clearInterval(this.sweeping);
    return this.sandbox.close();
  }

  private toolsFor(scope: ToolScope): OutsideTool[] {
    const { account, team, member } = scope;
    const hosts = hostsOf(scope);
    const workplace = (): Promise<Folder> => this.workplaceOf(scope);
    return [
      terminal(this.sandbox, hosts, async () => {
        const folder = await workplace();
        await folder.make();
        // In a mission a model picks the hosts, and that is never the operator's own setting.
        const unguarded = account === FIRST_ACCOUNT && !member.workplace;
        return { folder: folder.path, hosts, unguarded };
      }),
      ...fileTools(workplace),
      this.webFetch,
      webSearch(this.searchService),
      skillRead(skillsOf(team, member.profile), isEquipped(team, member, TERMINAL) ? workplace : undefined),
    ];
  }

  private async canSearch(scope: ToolScope): Promise<boolean> {
    const { account, team, member } = scope;
    if (this.searchService || member.profile.remote) return this.searchService !== undefined;
    const name = member.profile.model ?? team.settings.model;
    const { search } = await this.parts.resolveModel({ account, name, script: team.settings.script, scope });
    return search !== undefined;
  }

  /** A sandbox that has worked is not tried again for each team. */
  private async knownSandboxProblem(): Promise<string | undefined> {
    const problem = await (this.trial ??= this.sandboxProblem());
    if (problem) this.trial = undefined;
    return problem;
  }
}
