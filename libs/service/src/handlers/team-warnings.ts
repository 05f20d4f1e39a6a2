import { scopeOf } from '#lib/agent';
import { ModelError } from '#lib/models';
import type { TeamHost } from '#lib/projections';
import { BUILT_IN_TOOLS, isEquipped, type Member } from '#lib/team';
import { traitsOf, type ToolScope } from '#lib/tools';
import { everyFeature } from '../feature.js';
import type { Parts } from '../parts.js';

/** Models choose worse among many tools. */
const MANY_TOOLS = 10;

/** Every model and tool of the members that cannot work yet, and why. */
export async function warningsFor(
  parts: Parts,
  host: TeamHost,
  members: Member[] = [...host.state.members.values()],
): Promise<string[]> {
  const keys = await parts.credentials.list(host.stream.account, 'model');
  const haveOwnKeys = keys.some(({ home }) => home?.stream === host.stream.id);
  const warnings: string[] = [];
  // Building a member's tools is most of what applying a large team costs, and most are equipped alike.
  const sound = new Set<string>();
  for (const member of members) {
    const equipment = haveOwnKeys ? member.key : equipmentOf(member);
    if (sound.has(equipment)) continue;
    const [scope, before] = [scopeOf(host, member), warnings.length];
    if (!member.profile.remote) warnings.push(...(await modelWarnings(parts, scope)));
    if (member.profile.tools?.length) warnings.push(...(await toolWarnings(parts, scope)));
    if (warnings.length === before) sound.add(equipment);
  }
  return [...new Set(warnings)];
}

function equipmentOf({ profile, workplace }: Member): string {
  return JSON.stringify([{ ...profile, name: '', title: '', avatar: '', description: '', soul: '' }, workplace]);
}

async function modelWarnings(parts: Parts, scope: ToolScope): Promise<string[]> {
  const { account, team, member } = scope;
  const { model = team.settings.model, fallback = team.settings.fallback } = member.profile;
  const warnings: string[] = [];
  for (const name of fallback === undefined ? [model] : [model, fallback]) {
    await parts.resolveModel({ account, name, script: team.settings.script, scope }).catch((error: unknown) => {
      if (error instanceof ModelError) warnings.push(error.message);
    });
  }
  return warnings;
}

async function toolWarnings(parts: Parts, scope: ToolScope): Promise<string[]> {
  const { team, member } = scope;
  // First, since it waits for the tool lists of MCP servers, which the toolbox then has.
  const problems = (await Promise.all(everyFeature(parts).map(async (part) => part.problems?.(scope) ?? []))).flat();
  const outside = (await parts.toolbox(scope)).map((tool) => ({ name: tool.name, ...traitsOf(tool) }));
  const available = new Set([...BUILT_IN_TOOLS, ...outside].flatMap((tool) => [tool.name, tool.toolset]));
  const missing = (member.profile.tools ?? []).filter(
    (tool) => !available.has(tool) && !problems.some((problem) => problem.includes(`"${tool}"`)),
  );
  const count = outside.filter((tool) => isEquipped(team, member, tool)).length;
  return [
    ...problems,
    ...missing.map((tool) => `${member.name} cannot use "${tool}": this server has no such tool or toolset.`),
    ...(count > MANY_TOOLS ? [`${member.name} has ${count} further tools. Consider splitting the role.`] : []),
  ];
}
