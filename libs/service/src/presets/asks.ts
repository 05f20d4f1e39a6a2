import type { HttpToolFile, McpServerFile, PresetAsks, TeamFile } from '#lib/api';
import { DEFAULT_DAILY_TOKENS } from '#lib/team';

function grouped(pairs: [key: string, item: string][]): [string, string[]][] {
  const groups = new Map<string, string[]>();
  for (const [key, item] of pairs) groups.set(key, [...(groups.get(key) ?? []), item]);
  return [...groups];
}

/** Words with anything unusual in them are quoted, so that a reader sees where each begins and ends. */
function commandOf({ command, args = [], env = {} }: McpServerFile): string {
  const words = [...Object.entries(env).map(([name, value]) => `${name}=${value}`), command ?? '', ...args];
  return words.map((word) => (/^[\w@./:=-]+$/.test(word) ? word : JSON.stringify(word))).join(' ');
}

function endpointOf({ name, method = 'GET', url, read_only }: HttpToolFile): string {
  return `${name}: ${method} ${url}${read_only ? ' (needs no approval)' : ''}`;
}

function credentialsOf({ http = [], mcp = [] }: TeamFile): [name: string, place: string][] {
  return [
    ...[...http, ...mcp].flatMap(({ credential, url = '' }): [string, string][] =>
      credential ? [[credential, url]] : [],
    ),
    ...mcp.flatMap((server) =>
      Object.values(server.credentials ?? {}).map((name): [string, string] => [name, commandOf(server)]),
    ),
  ];
}

/** All that a team could do beyond talking among itself, for whoever is about to install it. */
export function asksOf(team: TeamFile): PresetAsks {
  const { agents = [], hosts = [], http = [], mcp = [], routines = [], budget = {} } = team;
  const tools = agents.flatMap(({ name, tools = [], bot_protocol }) =>
    // It is on by default, and it reaches the installer's other bots.
    [...tools, ...(bot_protocol === false ? [] : ['message_agent'])].map((tool): [string, string] => [tool, name]),
  );
  const models = [team, ...agents].flatMap(({ model, fallback }) => [model, fallback]);
  const { daily_tokens = 0 } = budget;
  return {
    tools: grouped(tools).map(([name, agents]) => ({ name, agents })),
    hosts: [...new Set([...hosts, ...mcp.flatMap((server) => server.hosts ?? [])])],
    endpoints: [...http.map(endpointOf), ...mcp.flatMap(({ name, url }) => (url ? `${name}: MCP ${url}` : []))],
    commands: mcp.flatMap((server) => (server.command ? `${server.name}: ${commandOf(server)}` : [])),
    credentials: grouped(credentialsOf(team)).map(([name, sent_to]) => ({ name, sent_to })),
    models: [...new Set(models.filter((name) => name !== undefined))],
    routines: routines.map(({ name, agent, schedule }) => `${name} of ${agent}, ${schedule}`),
    budget: daily_tokens > DEFAULT_DAILY_TOKENS ? `${daily_tokens.toLocaleString('en-US')} tokens a day` : undefined,
  };
}
