import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { SECRET_NAME } from '#lib/api';
import type { McpEndpoint } from '#lib/connectors';
import { canonicalJson } from '#lib/json';
import { digest } from '#lib/log';
import { Refusal } from '#lib/rules';
import { Sandbox, type Command } from '#lib/sandbox';
import { fillIn, placeholdersIn, type ConnectorSettings, type McpServer } from '#lib/team';
import { FIRST_ACCOUNT } from '../access/roles.js';
import type { Parts } from '../parts.js';
import type { TeamRef } from '../workbench/workspaces.js';
import type { OperatorServer } from './operator-file.js';
import type { ToolKeys } from './tool-keys.js';

export interface Server extends McpServer {
  /** Of all that decides what runs, and where what it is told can go. */
  digest: string;
  byOperator: boolean;
}

/** The team that a server runs for. */
export interface Site extends TeamRef {
  account: string;
  name: string;
}

export function secretsOf(servers: OperatorServer[]): string[] {
  const entries = servers.flatMap(({ env, headers }) => Object.entries({ ...env, ...headers }));
  // The last word leaves out a header's scheme.
  return entries.flatMap(([name, value]) => (SECRET_NAME.test(name) ? [value, ...value.split(' ').slice(-1)] : []));
}

/** Which MCP servers a team has, and how each is reached. */
export class McpServers {
  private readonly host: Sandbox;

  constructor(
    private readonly parts: Parts,
    private readonly keys: ToolKeys,
    private readonly operator: { mcp: OperatorServer[]; folder: string },
  ) {
    const { PATH } = parts.options.env;
    this.host = new Sandbox({ env: { PATH, MUSTER_SANDBOX: 'host' }, guard: parts.models.guard });
  }

  /** Its own, and those of the operator's whose names it has not taken. */
  of(account: string, { mcp: own = [] }: ConnectorSettings): Server[] {
    const lent = this.operator.mcp.filter(
      ({ name, shared }) => (shared || account === FIRST_ACCOUNT) && !own.some((server) => server.name === name),
    );
    return [...own, ...lent].map((server) => {
      const byOperator = !own.includes(server);
      // The digest is logged, and the operator may change a key without changing what was allowed.
      const [env, headers] = [server.env, server.headers].map((all = {}) =>
        Object.entries(all)
          .map(([name, value]) => [name, byOperator && SECRET_NAME.test(name) ? '' : value])
          .sort(),
      );
      const essence = { ...server, env, headers, byOperator, timeout: undefined, shared: undefined };
      return { ...server, byOperator, digest: digest(canonicalJson(essence)) };
    });
  }

  /** Refuses if the server cannot start as things stand. `key` differs whenever it would have to start anew. */
  async reach(site: Site, server: Server): Promise<{ key: string; endpoint: McpEndpoint }> {
    const { account, stream, team } = site;
    const { url, headers, credential, byOperator } = server;
    const key = `${stream} ${server.digest} ${team.born}`;
    if (url !== undefined) {
      if (credential !== undefined) await this.keys.forUrl(account, credential, new URL(url));
      return { key, endpoint: { url, headers, send: this.keys.sender(account, credential, byOperator) } };
    }
    const sandbox = byOperator ? this.host : this.parts.features.workbench.sandbox;
    if (!byOperator && !sandbox.confines) {
      const advice = 'The operator can choose a sandbox, or list the server in MUSTER_CONNECTORS.';
      throw new Refusal(
        'forbidden',
        `A team file's server runs only in a sandbox, and MUSTER_SANDBOX is host. ${advice}`,
      );
    }
    const secrets: Record<string, string> = {};
    for (const [variable, name] of Object.entries(server.credentials ?? {}))
      secrets[variable] = await this.keys.forServer(account, name, site.name, server);
    const spawn = async (): ReturnType<Sandbox['spawn']> => sandbox.spawn(await this.commandFor(site, server, secrets));
    return { key: `${key} ${digest(canonicalJson(secrets))}`, endpoint: { spawn } };
  }

  close(): Promise<void> {
    return this.host.close();
  }

  private async commandFor(site: Site, server: Server, secrets: Record<string, string>): Promise<Command> {
    const { workbench } = this.parts.features;
    const { name, command = '', args = [], env = {}, hosts, byOperator } = server;
    const hasKey = Object.keys(secrets).length > 0;
    const named = [command, ...args, ...Object.values(env)].flatMap(placeholdersIn);
    const folders = new Map<string, string>();
    // With a key, no other definition has had its home, and so none has left code there.
    const own = hasKey ? `mcp ${name} ${server.digest}` : `mcp ${name}`;
    if (!byOperator || named.includes('home')) folders.set('home', await workbench.privateFolderOf(site, own));
    if (byOperator ? named.includes('workspace') : !hasKey) folders.set('workspace', await workbench.workspaceOf(site));

    const fill = (word: string): string => fillIn(word, (key) => folders.get(key) ?? `{{${key}}}`);
    const variables = Object.fromEntries(Object.entries(env).map(([variable, value]) => [variable, fill(value)]));
    const [home = '', workspace] = [folders.get('home'), folders.get('workspace')];
    const place = byOperator
      ? { folder: await realpath(this.operator.folder) }
      : { folder: workspace ?? home, mounts: workspace ? [{ path: home, writable: true }] : [] };
    return {
      ...place,
      command: [command, ...args].map(fill),
      env: { HOME: byOperator ? homedir() : home, ...variables, ...secrets },
      hosts,
      unguarded: site.account === FIRST_ACCOUNT,
    };
  }
}
