import type { PresetAsks, TeamFile } from '#lib/api';

export function asksOf({ agents = [], hosts = [], model, fallback }: TeamFile): PresetAsks {
  const tools = new Map<string, string[]>();
  for (const agent of agents)
    for (const tool of agent.tools ?? []) tools.set(tool, [...(tools.get(tool) ?? []), agent.name]);
  const models = [model, fallback, ...agents.flatMap((agent) => [agent.model, agent.fallback])];
  return {
    tools: [...tools].map(([name, agents]) => ({ name, agents })),
    hosts,
    endpoints: [],
    commands: [],
    credentials: [],
    seats: [],
    models: [...new Set(models.filter((name) => name !== undefined))],
    routines: [],
  };
}
