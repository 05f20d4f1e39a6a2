import { listed } from '#lib/json';
import { known, Refusal } from '#lib/rules';
import type { DeclaredSkill } from '../equipment/workbench.js';
import type { Member, Team } from '../team.js';
import type { Profile } from './events.js';
import { DEFAULT_CAPS, type Caps } from './limits.js';
import { DEFAULT_TEAM, fold } from './names.js';

export function findMember(team: Team, name: string): Member | undefined {
  return team.members.get(name) ?? team.members.get(fold(name));
}

export function isMember(team: Team, member: Member): boolean {
  return team.members.get(member.key) === member;
}

/** For a name that an event gives. */
export function memberOf(team: Team, name: string): Member {
  return known(findMember(team, name), 'member');
}

/** For a name that a person or a model gives. */
export function requireMember(team: Team, name: string): Member {
  const member = findMember(team, name);
  if (!member) throw new Refusal('not_found', noSuchMember(team, name));
  return member;
}

export function requireSettled(team: Team, { id, name }: Member): void {
  const move = team.bots.leaving.get(id);
  if (move) throw new Refusal('conflict', `${name} is moving to ${move.to}. Try again in a moment.`);
}

export function noSuchMember(team: Team, name: string): string {
  const names = [...team.members.values()].map((member) => member.name);
  return `No member ${JSON.stringify(name)} in ${team.settings.name}. Members: ${listed(names)}.`;
}

/** The label of the edge, which may be empty, or undefined where there is no edge. */
export function edgeLabel(team: Team, from: Member, to: Member): string | undefined {
  return team.edges ? team.edges.get(from.key)?.get(to.key) : '';
}

/** Those of the team's own skills that an agent can read. */
export function teamSkillsOf(team: Team, { skills, tools }: Profile): DeclaredSkill[] {
  return (team.settings.skills ?? []).filter(({ name }) => skills?.includes(name) ?? tools?.includes('skills'));
}

export function cap(team: Team, name: keyof Caps): number {
  return team.settings.caps?.[name] ?? DEFAULT_CAPS[name];
}

export function isDefaultTeam(team: Team): boolean {
  return fold(team.settings.name) === DEFAULT_TEAM;
}

export function requireRealTeam(team: Team, feature: string): void {
  if (!isDefaultTeam(team)) return;
  throw new Refusal('invalid', `The default team has no ${feature}. Create a team for that: muster team apply FILE.`);
}
