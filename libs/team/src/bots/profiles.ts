import { Refusal } from '#lib/rules';
import type { DeclaredSkill } from '../equipment/workbench.js';
import { notesOf, notesWith, requireFitNotes, writeNotes } from '../memory/notes.js';
import { isBuiltIn } from '../roster/built-in.js';
import { isDefaultTeam, requireMember, requireSettled, teamSkillsOf } from '../roster/members.js';
import { addMember, changeMember, removeMember, requireVacancy, same, setEdges } from '../roster/membership.js';
import { edgeProblems, edgesOf, requireNoProblems } from '../roster/definition.js';
import { fold } from '../roster/names.js';
import type { Member, Team, TeamDecision } from '../team.js';
import { introduce } from './chat.js';
import type { Belongings, BotInputs } from './events.js';

export function createAgent(d: TeamDecision, request: BotInputs['agent_create.requested']): void {
  const team = d.state;
  const { edges = [], profile } = request;
  requirePlaceFor(team, request);
  const names = [...team.members.values(), profile].map(({ name }) => name);
  requireNoProblems(edgeProblems(names, edges));
  const member = settleIn(d, request);
  const listed = edgesOf(team);
  if (listed) setEdges(d, [...listed, ...edges]);
  if (request.introduce && !profile.remote) introduce(d, member);
}

export function requirePlaceFor(team: Team, { profile, skills = [], memory = [] }: Belongings): void {
  requireVacancy(team, profile.name);
  requireFitNotes(profile.name, memory);
  const clash = skills.find((skill) =>
    team.settings.skills?.some((own) => own.name === skill.name && !same(own, skill)),
  );
  if (!clash) return;
  const message = `${team.settings.name} already has another skill named ${JSON.stringify(clash.name)}. Rename one of the two.`;
  throw new Refusal('conflict', message);
}

export function settleIn(d: TeamDecision, { profile, skills = [], memory = [] }: Belongings): Member {
  shelveSkills(d, skills);
  const member = addMember(d, profile);
  writeNotes(d, member, memory);
  return member;
}

function shelveSkills(d: TeamDecision, skills: DeclaredSkill[]): void {
  const { settings } = d.state;
  const shelf = [...new Map([...(settings.skills ?? []), ...skills].map((skill) => [skill.name, skill])).values()];
  if (!same(shelf, settings.skills ?? [])) d.emit('team.configured', { ...settings, skills: shelf });
}

export function belongingsOf(team: Team, member: Member): Required<Belongings> {
  const { profile } = member;
  if (profile.father) throw new Refusal('invalid', 'Agent Father is built in, and cannot be copied or exported.');
  const skills = teamSkillsOf(team, profile);
  return { profile, skills, memory: notesOf(member) };
}

/** For a change by a person, which must not cross a move. */
export function requireResident(team: Team, name: string): Member {
  const member = requireMember(team, name);
  requireSettled(team, member);
  return member;
}

export function changeAgent(
  d: TeamDecision,
  { agent, profile, skills = [] }: BotInputs['agent_change.requested'],
): void {
  const member = requireResident(d.state, agent);
  if (fold(profile.name) !== member.key) {
    const message = `${member.name} cannot be renamed, since its conversations and the log go by its name. Give it a title, or duplicate it.`;
    throw new Refusal('invalid', message);
  }
  shelveSkills(d, skills);
  changeMember(d, member, profile);
}

export function deleteAgent(d: TeamDecision, { agent }: BotInputs['agent_delete.requested']): void {
  const team = d.state;
  const member = requireResident(team, agent);
  if (isBuiltIn(team, member)) throw new Refusal('invalid', `${member.name} is built in, and cannot be deleted.`);
  removeMember(d, member, `${member.name} was ${isDefaultTeam(team) ? 'deleted' : 'removed from the team'}.`);
}

export function writeNote(d: TeamDecision, { agent, ...note }: BotInputs['note_write.requested']): void {
  const member = requireResident(d.state, agent);
  requireFitNotes(member.name, notesWith(member, note));
  writeNotes(d, member, [note]);
}
