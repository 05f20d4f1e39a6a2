import { Refusal } from '#lib/rules';
import { requireFitNotes, writeNotes } from '../memory/notes.js';
import { requireFirable } from '../routines/declared.js';
import type { Member, Team, TeamDecision } from '../team.js';
import { BUILT_IN_BOTS, inPlace } from './built-in.js';
import { definitionProblems, edgesOf, requireNoProblems } from './definition.js';
import type { Edge, Profile, Settings, TeamDefinition } from './events.js';
import { DEFAULT_CAPS } from './limits.js';
import { findMember, isDefaultTeam, memberOf, requireMember, requireSettled, teamSkillsOf } from './members.js';
import { changeMember, dismissMember, same, setEdges, teamFull } from './membership.js';
import { DEFAULT_TEAM, fold } from './names.js';
import { stopTeam } from './stop.js';

/** Creates the team, or changes only what differs. A file removes only members that an earlier file listed. */
export function applyTeam(d: TeamDecision, definition: TeamDefinition): void {
  const team = d.state;
  requireApplicable(team, definition);
  requireFirable(team, definition, d.now);
  const isDefault = fold(definition.settings.name) === DEFAULT_TEAM;
  const listed = new Set(definition.agents.map((agent) => fold(agent.name)));
  const unlisted = [...team.members.values()].filter(({ key }) => !listed.has(key));
  const kept = unlisted.filter(({ key }) => isDefault || !team.bots.declared.has(key));
  const missing = BUILT_IN_BOTS.filter(({ name }) => isDefault && !listed.has(name) && !findMember(team, name));
  const agents = [...definition.agents, ...missing];
  const most = definition.settings.caps?.members ?? DEFAULT_CAPS.members;
  if (agents.length + kept.length > most) throw teamFull(definition.settings.name, most);
  const leaving = unlisted.filter((member) => !kept.includes(member));
  for (const member of team.members.values()) if (!kept.includes(member)) requireSettled(team, member);

  const settings = settingsWith(team, definition.settings, agents, kept);
  const edges = definition.edges && [...edgesKept(team, kept, leaving), ...definition.edges];
  if (team.born === 0) d.emit('team.created', { name: settings.name });
  if (!same(team.settings, settings)) d.emit('team.configured', settings);
  for (const member of leaving) dismissMember(d, member, `${member.name} was removed from the team.`);
  for (const profile of agents) {
    const member = findMember(team, profile.name);
    if (member) changeMember(d, member, profile);
    else welcome(d, profile, definition);
  }
  setEdges(d, edges);
}

function requireApplicable(team: Team, definition: TeamDefinition): void {
  const { settings, only_new, memory = [], agents } = definition;
  requireNoProblems(definitionProblems(definition));
  if (only_new && (team.born > 0 || fold(settings.name) === DEFAULT_TEAM))
    throw new Refusal('conflict', `There is already a team ${JSON.stringify(settings.name)}. Choose another name.`);
  for (const { agent, notes } of memory) {
    if (!agents.some(({ name }) => fold(name) === fold(agent)))
      throw new Refusal('invalid', `There is memory for ${JSON.stringify(agent)}, who is not a member.`);
    requireFitNotes(agent, notes);
  }
}

function welcome(d: TeamDecision, profile: Profile, { settings, memory }: TeamDefinition): void {
  d.emit('member.added', inPlace(settings.name, profile));
  const notes = memory?.find(({ agent }) => fold(agent) === fold(profile.name))?.notes;
  if (notes) writeNotes(d, memberOf(d.state, profile.name), notes);
}

/** The file knows nothing of the members that are kept, so their skills stay too. */
function settingsWith(team: Team, settings: Settings, agents: Profile[], kept: Member[]): Settings {
  const used = kept.flatMap(({ profile }) =>
    teamSkillsOf(team, profile).filter(({ name }) => profile.skills ?? !team.bots.declaredSkills.has(name)),
  );
  const theirs = [...new Set(used)].filter(({ name }) => !settings.skills?.some((skill) => skill.name === name));
  const skills = theirs.length > 0 ? [...(settings.skills ?? []), ...theirs] : settings.skills;
  return { ...settings, skills, entry: settings.entry ?? agents[0]?.name ?? kept[0]?.name };
}

function edgesKept(team: Team, kept: Member[], leaving: Member[]): Edge[] {
  const touches = ({ from, to }: Edge, members: Member[]): boolean =>
    members.some(({ name }) => name === from || name === to);
  return (edgesOf(team) ?? []).filter((edge) => touches(edge, kept) && !touches(edge, leaving));
}

export function configureTeam(d: TeamDecision, settings: Settings): void {
  if (settings.entry !== undefined) requireMember(d.state, settings.entry);
  if (!same(d.state.settings, settings)) d.emit('team.configured', settings);
}

export function deleteTeam(d: TeamDecision, dissolve: (d: TeamDecision) => void): void {
  if (isDefaultTeam(d.state)) throw new Refusal('invalid', 'The default team cannot be deleted.');
  for (const member of d.state.members.values()) requireSettled(d.state, member);
  stopTeam(d);
  dissolve(d);
  d.emit('team.deleted', { name: d.state.settings.name });
}
