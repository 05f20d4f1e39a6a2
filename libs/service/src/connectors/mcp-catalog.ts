import { isOffered, qualified, type OfferingServer, type ServiceTool, type ToolOffer } from '#lib/account';
import { readServiceTools } from '#lib/projections';
import { RUNTIME } from '#lib/rules';
import { fold } from '#lib/team';
import type { Parts } from '../parts.js';
import type { Recent } from '../recent.js';
import { accountStream, changeTools, recentTools } from '../toolbox.js';
import type { Server, Site } from './mcp-servers.js';

type Team = Pick<Site, 'account' | 'name'>;

function offering({ name }: Team, server: Server): OfferingServer {
  return { name: qualified(fold(name), server.name), digest: server.digest };
}

/** An offer as the account's log holds it. */
export function logged(team: Team, server: Server, offer: ToolOffer): ToolOffer {
  return { ...offer, name: qualified(fold(team.name), offer.name), server: offering(team, server) };
}

/**
 * The tools that each MCP server last listed, and which of them a person has allowed. They are in the account's log,
 * beside the services' tools, so a prompt is the same whether or not the server is up.
 */
export class McpCatalog {
  private readonly kept: Recent<ServiceTool[]>;

  constructor(private readonly parts: Parts) {
    this.kept = recentTools(parts.cluster);
  }

  async toolsOf(team: Team, server: Server): Promise<ServiceTool[]> {
    return (await this.read(team)).filter((tool) => tool.server?.digest === server.digest);
  }

  /** Logs what the server has, unless that is known. */
  async record(team: Team, server: Server, offers: ToolOffer[]): Promise<void> {
    const known = new Map((await this.toolsOf(team, server)).map((tool) => [tool.name, tool]));
    const tools = offers.map((offer) => logged(team, server, offer));
    if (known.size === tools.length && tools.every((offer) => isOffered(known.get(offer.name), offer))) return;
    await this.list(team, offering(team, server), tools);
  }

  /** Withdraws the tools of all of the team's servers but these. */
  async keepOnly(team: Team, servers: Server[]): Promise<void> {
    const names = new Set(servers.map((server) => offering(team, server).name));
    const gone = (await this.read(team)).flatMap(({ server }) => (server && !names.has(server.name) ? server : []));
    for (const server of new Map(gone.map((each) => [each.name, each])).values()) await this.list(team, server, []);
  }

  private list({ account }: Team, server: OfferingServer, tools: ToolOffer[]): Promise<void> {
    return changeTools(this.parts.cluster, { account, actor: RUNTIME }, 'server_tools.listed', { server, tools });
  }

  private read({ account, name }: Team): Promise<ServiceTool[]> {
    return this.kept.get(`${account} ${fold(name)}`, async () => {
      const { id, kind } = accountStream(account);
      await this.parts.runtime.recovered(account, kind);
      return readServiceTools(this.parts.store, id, { team: fold(name) });
    });
  }
}
