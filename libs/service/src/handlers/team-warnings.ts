import { ModelError } from '#lib/models';
import { BUILT_IN_TOOLS, type TeamDefinition } from '#lib/team';
import type { Parts } from '../parts.js';

/** Every model and tool of the team's members that cannot work yet, and why. */
export async function warningsFor(
  parts: Parts,
  account: string,
  { settings, agents }: TeamDefinition,
): Promise<string[]> {
  const warnings = new Set<string>();
  const local = agents.filter((agent) => !agent.remote);
  const fallbacks = local.flatMap((agent) => agent.fallback ?? settings.fallback ?? []);
  for (const name of new Set([...local.map((agent) => agent.model ?? settings.model), ...fallbacks])) {
    await parts.resolveModel({ account, name, script: settings.script }).catch((error: unknown) => {
      if (error instanceof ModelError) warnings.add(error.message);
    });
  }
  const available = new Set(
    [...BUILT_IN_TOOLS, ...(await parts.toolbox(account))].flatMap((tool) => [tool.name, tool.toolset]),
  );
  for (const { name, tools = [] } of agents) {
    for (const tool of tools)
      if (!available.has(tool)) warnings.add(`${name} cannot use "${tool}": this server has no such tool or toolset.`);
  }
  return [...warnings];
}
