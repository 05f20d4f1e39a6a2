import { httpTool, type Redact } from '#lib/connectors';
import type { StreamRef } from '#lib/log';
import { fold, teamRules, type HttpTool, type TeamEvent } from '#lib/team';
import type { OutsideTool, Tool, ToolScope } from '#lib/tools';
import { Feature } from '../feature.js';
import { teamStream } from '../handlers/context.js';
import type { Parts } from '../parts.js';
import type { Credentials } from './credentials.js';
import { McpServers, secretsOf } from './mcp-servers.js';
import { McpTools } from './mcp-tools.js';
import { readOperatorFile } from './operator-file.js';
import { ToolKeys } from './tool-keys.js';

/** What reaches other systems for a team: its HTTP tools and MCP servers, and the credentials that they name. */
export class Connectors extends Feature {
  readonly credentials: Credentials;
  readonly servers: McpServers;
  private readonly keys: ToolKeys;
  private readonly mcp: McpTools;
  private readonly built = new WeakMap<HttpTool, OutsideTool>();
  private readonly chores = new Set<Promise<unknown>>();

  constructor(parts: Parts) {
    super(parts);
    const operator = readOperatorFile(parts.options.env);
    this.credentials = parts.credentials;
    this.keys = new ToolKeys(parts, secretsOf(operator.mcp));
    this.servers = new McpServers(parts, this.keys, operator);
    this.mcp = new McpTools(parts, this.keys, this.servers);
    parts.runtime.subscribe((stream, events) => {
      if (stream.kind !== teamRules.kind) return;
      // A team that begins its stream has nothing to clear away, and looking would cost a query.
      const own = events[0]?.seq === 1 ? events.filter(({ cause }) => cause !== 1) : events;
      for (const event of own) this.follow(stream, event as TeamEvent);
    });
  }

  override async tools(scope: ToolScope): Promise<Tool[]> {
    const { account } = scope;
    const http = this.httpToolsOf(scope).map((declared) => {
      const tool =
        this.built.get(declared) ??
        httpTool(declared, this.keys.sender(account, declared.credential), () => this.redactor(account));
      this.built.set(declared, tool);
      return tool;
    });
    return [...http, ...(await this.mcp.tools(scope))];
  }

  override async problems(scope: ToolScope): Promise<string[]> {
    const problems = await this.mcp.problems(scope);
    for (const { name, url, credential } of this.httpToolsOf(scope)) {
      if (credential === undefined) continue;
      await this.keys.forUrl(scope.account, credential, new URL(url)).catch((error: unknown) => {
        problems.push(`${scope.member.name} cannot use "${name}" yet. ${(error as Error).message}`);
      });
    }
    return problems;
  }

  /** Takes the secrets of the account's tools out of text. */
  redactor(account: string): Promise<Redact> {
    return this.keys.redactor(account);
  }

  override async erased({ id: stream, account }: StreamRef, name: string): Promise<void> {
    await Promise.all([this.credentials.removeHeld(account, stream), this.mcp.tidy({ account, stream, name })]);
  }

  override async close(): Promise<void> {
    await Promise.all([this.mcp.close(), this.parts.logins.close(), ...this.chores]);
  }

  private httpToolsOf({ team, member }: ToolScope): HttpTool[] {
    return team.settings.http?.filter(({ name }) => member.profile.tools?.includes(name)) ?? [];
  }

  /** Clears away what the log does not hold. What a crash leaves of it belongs to nobody, and nobody can use it. */
  private follow({ id: stream, account }: StreamRef, { type, data }: TeamEvent): void {
    switch (type) {
      case 'team.configured':
        return this.chore(this.mcp.tidy({ account, stream, name: data.name }, data));
      case 'team.deleted':
        this.chore(this.credentials.removeHeld(account, stream));
        return this.chore(this.mcp.tidy({ account, stream, name: data.name }));
      case 'member.removed':
        return data.moved ? undefined : this.chore(this.credentials.removeHeld(account, stream, fold(data.name)));
      case 'move.arrived':
        return this.chore(this.credentials.rehome(account, data.identity, { stream, agent: fold(data.agent) }));
      case 'move.ended': {
        // After a crash on its arrival the keys are still listed here, and would be deleted with this team.
        const [home, to] = [{ stream, agent: fold(data.agent) }, teamStream(account, data.to).id];
        return data.refused === undefined ? this.chore(this.credentials.forward(account, home, to)) : undefined;
      }
      default:
    }
  }

  private chore(work: Promise<unknown>): void {
    const done = work
      .catch((error: unknown) => this.parts.logger.warn({ err: error }, "A team's old keys or tools were not removed."))
      .finally(() => this.chores.delete(done));
    this.chores.add(done);
  }
}
