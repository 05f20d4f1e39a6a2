import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '#lib/rules';
import { threadFor } from '../conversations.js';
import { releaseTasks } from '../tasks/tasks.js';
import type { Member, Team, TeamDecision } from '../team.js';
import { inPlace, isBuiltIn } from './built-in.js';
import { edgesOf } from './definition.js';
import { edgeMap, type Edge, type Profile } from './events.js';
import { cap, findMember, memberOf, teamSkillsOf } from './members.js';
import { fold, memberNameProblem } from './names.js';
import { stopMember } from './stop.js';

/** Compares as the log would store them, so that a missing key and an undefined one are the same. */
export function same(a: object, b: object): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));
}

/** Refuses unless a member of that name could join. */
export function requireVacancy(team: Team, name: string): void {
  const problem = memberNameProblem(name);
  if (problem) throw new Refusal('invalid', `${JSON.stringify(name)} ${problem}.`);
  const namesake = findMember(team, name);
  if (namesake)
    throw new Refusal('conflict', `${team.settings.name} already has a member named ${JSON.stringify(namesake.name)}.`);
  if (team.members.size >= cap(team, 'members')) throw teamFull(team.settings.name, cap(team, 'members'));
}

export function teamFull(name: string, most: number): Refusal {
  return new Refusal('over_limit', `${name} can have at most ${most} members. Delete one, or use another team.`);
}

/** A team that lists its edges gives the newcomer none. In any other, it and everyone may wake each other. */
export function addMember(d: TeamDecision, profile: Profile): Member {
  const team = d.state;
  d.emit('member.added', inPlace(team.settings.name, profile));
  mendEntry(d);
  return memberOf(team, profile.name);
}

export function changeMember(d: TeamDecision, member: Member, profile: Profile): void {
  const changed = inPlace(d.state.settings.name, profile);
  if (!same(member.profile, changed)) d.emit('member.changed', changed);
}

/** Stops its work, and leaves no task, edge, mark or entry that names it. */
export function removeMember(
  d: TeamDecision,
  member: Member,
  reason = `${member.name} was removed from the team.`,
  moved?: true,
): void {
  const edges = edgesOf(d.state);
  if (edges)
    setEdges(
      d,
      edges.filter(({ from, to }) => fold(from) !== member.key && fold(to) !== member.key),
    );
  dismissMember(d, member, reason, moved);
  dropSkillsOf(d, member);
  mendEntry(d);
}

/** For a caller that sees to the edges and the entry itself. */
export function dismissMember(d: TeamDecision, member: Member, reason: string, moved?: true): void {
  stopMember(d, member, reason);
  releaseTasks(d, member);
  const [botChat, sessions] = [threadFor('bot', member.key), threadFor('session', member.key, '')];
  for (const thread of [...d.state.needsYou.keys()])
    if (thread === botChat || thread.startsWith(sessions)) d.emit('attention.cleared', { thread });
  d.emit('member.removed', { name: member.name, moved });
}

export function setEdges(d: TeamDecision, edges: Edge[] | null): void {
  if (!isDeepStrictEqual(d.state.edges, edges && edgeMap(edges))) d.emit('edges.changed', { edges });
}

/** Skills that came with it go with it, or it could not come back with a new version of one. */
function dropSkillsOf(d: TeamDecision, { profile }: Member): void {
  const team = d.state;
  const brought = teamSkillsOf(team, profile).filter(({ name }) => !team.bots.declaredSkills.has(name));
  if (brought.length === 0) return;
  const others = [...team.members.values()].filter((other) => other.profile.skills ?? !isBuiltIn(team, other));
  const used = new Set(others.flatMap((other) => teamSkillsOf(team, other.profile)));
  const skills = team.settings.skills?.filter((skill) => used.has(skill) || !brought.includes(skill));
  if (skills?.length !== team.settings.skills?.length) d.emit('team.configured', { ...team.settings, skills });
}

function mendEntry(d: TeamDecision): void {
  const { settings, members } = d.state;
  if (findMember(d.state, settings.entry ?? '')) return;
  const [first] = members.values();
  if (first?.name !== settings.entry) d.emit('team.configured', { ...settings, entry: first?.name });
}
