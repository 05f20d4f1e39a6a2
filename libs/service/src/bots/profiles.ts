import {
  definitionFrom,
  fileFrom,
  invalid,
  teamFileProblems,
  type AgentFile,
  type botOperations,
  type CreateAgent,
  type ExportedAgent,
  type SavedAgent,
  type SkillFile,
} from '#lib/api';
import { copy } from '#lib/json';
import { known, Refusal } from '#lib/rules';
import {
  belongingsOf,
  eventOf,
  findMember,
  FRESH_TOOLS,
  requireMember,
  type Belongings,
  type Profile,
  type Team,
} from '#lib/team';
import { DONE, type Handlers, type TeamContext } from '../handlers/context.js';
import { warningsFor } from '../handlers/team-warnings.js';
import { BUNDLED_SKILLS } from '../workbench/skills/bundled.js';

export function agentFileOf({ settings }: Team, { father: _, helper: __, ...profile }: Profile): AgentFile {
  return known(fileFrom({ settings, agents: [profile], edges: null }).agents?.[0], 'agent');
}

/** Holds one agent to all that a team file is held to, as the only member of a file with the team's equipment. */
function checked({ settings }: Team, profile: AgentFile, skills: SkillFile[] = []): Omit<Belongings, 'memory'> {
  const team = fileFrom({ settings: { ...settings, entry: undefined, script: undefined }, agents: [], edges: null });
  const others = (team.skills ?? []).filter(({ name }) => !skills.some((skill) => skill.name === name));
  const file = { ...team, agents: [profile], skills: [...skills, ...others] };
  const problems = teamFileProblems(file).map(({ path, message }) => ({
    path: path[0] === 'agents' ? ['profile', ...path.slice(2)] : path,
    message,
  }));
  if (problems.length > 0) throw invalid(problems);
  const definition = definitionFrom(file);
  const own = skills.length > 0 ? definition.settings.skills?.slice(0, skills.length) : undefined;
  return { profile: known(definition.agents[0], 'agent'), skills: own };
}

/** What a new agent has where its request says nothing. */
async function startOf(team: TeamContext, { clone, start, profile, skills = [] }: CreateAgent): Promise<ExportedAgent> {
  const { principal } = team.caller;
  const { settings } = team.host.state;
  if (clone !== undefined) {
    if (start) throw new Refusal('invalid', 'Give either clone or start.');
    const source = await team.parts.features.bots.resolve(principal.account, clone, settings.name);
    return team.parts.perform('agent.export', source, { principal });
  }
  // Its skills are listed, or it would also get every one that another bot brings into the team later.
  const names = [...BUNDLED_SKILLS, ...skills].map(({ name }) => name);
  const fresh = start !== 'empty' && !profile.remote && { tools: FRESH_TOOLS, skills: [...new Set(names)] };
  return { profile: { name: profile.name, ...fresh }, skills: [], memory: [] };
}

function lastOfEachName<T extends { name: string }>(items: T[]): T[] {
  return [...new Map(items.map((item) => [item.name, item])).values()];
}

async function saved(team: TeamContext, name: string): Promise<SavedAgent> {
  const { state } = team.host;
  const member = findMember(state, name);
  const warnings = await warningsFor(team.parts, team.host, member ? [member] : []);
  return { team: state.settings.name, agent: name, warnings };
}

type Group = Pick<
  typeof botOperations,
  | `agent.${'create' | 'update' | 'delete' | 'export' | 'find'}`
  | 'memory.write'
  | `edge.${'replace' | 'set' | 'delete'}`
>;

export const profileHandlers: Handlers<Group> = {
  async 'agent.create'(request, team) {
    const { edges, introduce = true } = request;
    await team.require();
    const start = await startOf(team, request);
    const profile = { ...start.profile, ...copy(request.profile) };
    const skills = lastOfEachName([...start.skills, ...(request.skills ?? [])]);
    const memory = lastOfEachName([...start.memory, ...(request.memory ?? [])]);
    // A fresh agent has its tools besides those that it is given.
    if (request.clone === undefined && start.profile.tools)
      profile.tools = [...new Set([...start.profile.tools, ...(request.profile.tools ?? [])])];
    const events = await team.change('agent_create.requested', {
      ...checked(team.host.state, profile, skills),
      memory,
      edges,
      introduce,
    });
    return { ...(await saved(team, profile.name)), chain: eventOf(events, 'chain.started')?.seq };
  },

  async 'agent.update'({ agent, profile, skills }, team) {
    await team.change('agent_change.requested', {
      agent,
      ...(await team.read((state) => checked(state, profile, skills))),
    });
    return saved(team, profile.name);
  },

  'agent.delete': ({ agent }, team) => team.change('agent_delete.requested', { agent }).then(() => DONE),

  'agent.export': ({ agent }, team) =>
    team.read((state) => {
      const { profile, skills, memory } = belongingsOf(state, requireMember(state, agent));
      return { profile: agentFileOf(state, profile), skills, memory };
    }),

  'agent.find': ({ address }, { parts, principal }) => parts.features.bots.resolve(principal.account, address),

  'memory.write': ({ agent, name, text }, team) =>
    team.change('note_write.requested', { agent, name, text }).then(() => DONE),
  'edge.replace': ({ edges = null }, team) => team.change('edges_change.requested', { edges }).then(() => DONE),
  'edge.set': ({ from, to, label }, team) =>
    team.change('edges_change.requested', { add: { from, to, label } }).then(() => DONE),
  'edge.delete': ({ from, to }, team) =>
    team.change('edges_change.requested', { remove: { from, to } }).then(() => DONE),
};
