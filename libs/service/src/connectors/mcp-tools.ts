import { setTimeout as delay } from 'node:timers/promises';
import { isOffered, type ServiceTool } from '#lib/account';
import { parseDuration } from '#lib/api';
import {
  describeFault,
  McpPool,
  offersFrom,
  type McpConnection,
  type McpDefinition,
  type Offers,
} from '#lib/connectors';
import type { JsonObject } from '#lib/json';
import { countFrom } from '#lib/settings';
import type { ConnectorSettings } from '#lib/team';
import {
  OutcomeUnknown,
  WithFiles,
  type ServerTool,
  type ToolContext,
  type ToolResult,
  type ToolScope,
} from '#lib/tools';
import type { Parts } from '../parts.js';
import { logged, McpCatalog } from './mcp-catalog.js';
import type { McpServers, Server, Site } from './mcp-servers.js';
import type { ToolKeys } from './tool-keys.js';

/** An attempt to learn a server's tools. Its times are those of `performance.now`. */
interface Discovery {
  began: number;
  done: Promise<void>;
  /** Set once it is done. `failure` is why it gave no tools, and `leftOut` why it did not give some. */
  outcome?: { at: number; failure?: string; leftOut?: string[] };
  isFirst: boolean;
}

/** How long a server's list of tools is waited for. The answer to a team file allows for a download. */
const PATIENCE = { turn: 10_000, applying: 30_000 };
const RETRY = 30_000;
/** The members of one team are checked one after another, and need not each start the server. */
const JUST_NOW = 1000;

function siteOf({ account, stream, team }: ToolScope): Site {
  return { account, stream, team: { born: team.born }, name: team.settings.name };
}

async function waitFor({ done, began, outcome }: Discovery, patience: number): Promise<void> {
  const left = began + patience - performance.now();
  if (!outcome && left > 0) await Promise.race([done, delay(left, undefined, { ref: false })]);
}

/** The tools of the MCP servers that a member lists. */
export class McpTools {
  private readonly pool: McpPool;
  private readonly catalog: McpCatalog;
  private readonly discoveries = new Map<string, Discovery>();
  /** By a team's settings, which are replaced whenever it is changed or loaded. */
  private readonly declared = new WeakMap<ConnectorSettings, Server[]>();
  private readonly built = new WeakMap<Server, { versions: string; tools: ServerTool[] }>();
  private readonly offers = new WeakMap<McpDefinition[], Offers>();

  constructor(
    parts: Parts,
    private readonly keys: ToolKeys,
    private readonly servers: McpServers,
  ) {
    const { env } = parts.options;
    const idle = Math.min((countFrom(env, 'MUSTER_MCP_IDLE_SECONDS') ?? 300) * 1000, 2 ** 31 - 1);
    this.pool = new McpPool({ idle, most: countFrom(env, 'MUSTER_MAX_MCP_SERVERS') ?? 64 });
    this.catalog = new McpCatalog(parts);
  }

  async tools(scope: ToolScope): Promise<ServerTool[]> {
    const site = siteOf(scope);
    const lists = this.listedBy(scope).map(async ([server]) => {
      const known = await this.catalog.toolsOf(site, server);
      if (known.length > 0) return this.build(site, server, known);
      const discovery = await this.discover(site, server, RETRY).catch(() => undefined);
      if (discovery?.isFirst) await waitFor(discovery, PATIENCE.turn);
      return this.build(site, server, await this.catalog.toolsOf(site, server));
    });
    return (await Promise.all(lists)).flat();
  }

  async problems(scope: ToolScope): Promise<string[]> {
    const site = siteOf(scope);
    const lists = this.listedBy(scope).map(async ([server, entries]) => {
      const cannot = (why: string): string[] =>
        entries.map((entry) => `${scope.member.name} cannot use "${entry}" yet. ${why}`);
      const discovery = await this.discover(site, server, JUST_NOW).catch((error: unknown) => error as Error);
      if (discovery instanceof Error) return cannot(discovery.message);
      await waitFor(discovery, PATIENCE.applying);
      const { failure, leftOut = [] } = discovery.outcome ?? {
        failure: 'It has not answered so far.',
      };
      if (failure) return cannot(`The MCP server ${server.name} has not listed its tools. ${failure}`);
      return leftOut.map((why) => `The MCP server ${server.name} has a tool that is left out. ${why}.`);
    });
    return (await Promise.all(lists)).flat();
  }

  /** Stops the servers that a team no longer has, and forgets their tools. Without settings, it has none. */
  async tidy(team: Pick<Site, 'account' | 'stream' | 'name'>, settings?: ConnectorSettings): Promise<void> {
    const servers = settings ? this.servers.of(team.account, settings) : [];
    const isGone = (key: string): boolean =>
      key.startsWith(`${team.stream} `) && !servers.some(({ digest }) => key.includes(digest));
    this.pool.stop(isGone);
    for (const key of this.discoveries.keys()) if (isGone(key)) this.discoveries.delete(key);
    await this.catalog.keepOnly(team, servers);
  }

  async close(): Promise<void> {
    await this.pool.close();
    await this.servers.close();
  }

  /** The servers that the member lists, each with the entries of its `tools` that stand for it or one of its tools. */
  private listedBy({ account, team: { settings }, member }: ToolScope): [Server, string[]][] {
    // The longest name comes first, so that wiki_old is not taken for a tool of wiki.
    const all =
      this.declared.get(settings) ?? this.servers.of(account, settings).sort((a, b) => b.name.length - a.name.length);
    this.declared.set(settings, all);
    const listed = new Map<Server, string[]>();
    for (const entry of member.profile.tools ?? []) {
      const server = all.find(({ name }) => entry === name || entry.startsWith(`${name}_`));
      if (server && !settings.http?.some(({ name }) => name === entry))
        listed.set(server, [...(listed.get(server) ?? []), entry]);
    }
    return [...listed];
  }

  /** The attempt that is under way or ended less than `age` ago, or else a new one. */
  private async discover(site: Site, server: Server, age: number): Promise<Discovery> {
    const { key, endpoint } = await this.servers.reach(site, server);
    const last = this.discoveries.get(key);
    if (last && (!last.outcome || performance.now() - last.outcome.at < age)) return last;
    const done = this.pool
      .use(key, endpoint, (connection) => this.learn(site, server, connection))
      .then(
        ({ usable, problems }) =>
          usable.size + problems.length > 0 ? { leftOut: problems } : { failure: 'It has none.' },
        async (error: unknown) => ({ failure: describeFault(error, await this.keys.redactor(site.account)) }),
      )
      .then((outcome) => void (discovery.outcome = { ...outcome, at: performance.now() }));
    const discovery: Discovery = { began: performance.now(), done, isFirst: !last };
    this.discoveries.set(key, discovery);
    return discovery;
  }

  private async learn(site: Site, server: Server, connection: McpConnection): Promise<Offers> {
    const definitions = await connection.tools();
    const known = this.offers.get(definitions);
    if (known) return known;
    const offers = offersFrom(server.name, definitions, await this.keys.redactor(site.account));
    await this.catalog.record(
      site,
      server,
      [...offers.usable.values()].map(({ offer }) => offer),
    );
    this.offers.set(definitions, offers);
    return offers;
  }

  private build(site: Site, server: Server, known: ServiceTool[]): ServerTool[] {
    const versions = known.map(({ version, trusted }) => `${version} ${trusted}`).join();
    const last = this.built.get(server);
    if (last?.versions === versions) return last.tools;
    const tools = known.map((tool): ServerTool => {
      const { description, parameters, version, trusted } = tool;
      const name = tool.name.slice(tool.name.indexOf('/') + 1);
      const traits = { toolset: server.name, version, gated: !trusted, timeout: parseDuration(server.timeout ?? '5m') };
      const run: ServerTool['run'] = (args, context) => this.call(site, server, { name, tool }, args, context);
      return { name, description, parameters, ...traits, run };
    });
    this.built.set(server, { versions, tools });
    return tools;
  }

  private async call(
    site: Site,
    server: Server,
    { name, tool }: { name: string; tool: ServiceTool },
    args: JsonObject,
    context: ToolContext,
  ): Promise<ToolResult> {
    const { key, endpoint } = await this.servers.reach(site, server);
    const outcome = await this.pool
      .use(key, endpoint, async (connection) => {
        const now = (await this.learn(site, server, connection)).usable.get(name);
        if (now && isOffered(tool, logged(site, server, now.offer)))
          return connection.call(now.definition, args, context);
        return { isError: true, text: `${name} did not run: its server has ${now ? 'changed' : 'dropped'} it.` };
      })
      .catch((fault: unknown) => ({ fault, uncertain: false }));
    const redact = await this.keys.redactor(site.account);
    if ('fault' in outcome) {
      const message = `The MCP server ${server.name} failed. ${describeFault(outcome.fault, redact)}`;
      throw outcome.uncertain ? new OutcomeUnknown(message) : new Error(`${name} did not run. ${message}`);
    }
    if (outcome.isError) throw new Error(redact(outcome.text));
    const isClean = (bytes: string): boolean => redact(bytes) === bytes;
    const images = outcome.images?.filter(({ data }) => isClean(data.toString('latin1'))) ?? [];
    return images.length > 0 ? new WithFiles(redact(outcome.text), images) : redact(outcome.text);
  }
}
