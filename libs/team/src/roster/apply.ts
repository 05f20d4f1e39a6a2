import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '#lib/rules';
import { releaseTasks } from '../tasks/tasks.js';
import type { TeamDecision } from '../team.js';
import { definitionProblems } from './definition.js';
import { edgeMap, type TeamDefinition } from './events.js';
import { findMember, isDefaultTeam } from './members.js';
import { fold } from './names.js';
import { stopMember, stopTeam } from './stop.js';

/** Compares as the log would store them, so that a missing key and an undefined one are the same. */
function same(a: object, b: object): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));
}

/** Creates the team, or changes only what differs. */
export function applyTeam(d: TeamDecision, definition: TeamDefinition): void {
  const team = d.state;
  const problems = definitionProblems(definition);
  if (problems.length > 0)
    throw new Refusal('invalid', problems.map((problem) => problem.message).join(' '), { problems });

  const { agents, edges } = definition;
  const settings = { ...definition.settings, entry: definition.settings.entry ?? agents[0]?.name };
  if (team.born === 0) d.emit('team.created', { name: settings.name });
  if (!same(team.settings, settings)) d.emit('team.configured', settings);

  const staying = new Set(agents.map((agent) => fold(agent.name)));
  for (const member of [...team.members.values()]) {
    if (staying.has(member.key)) continue;
    stopMember(d, member, `${member.name} was removed from the team.`);
    releaseTasks(d, member);
    d.emit('member.removed', { name: member.name });
  }
  for (const profile of agents) {
    const member = findMember(team, profile.name);
    if (!member) d.emit('member.added', profile);
    else if (!same(member.profile, profile)) d.emit('member.changed', profile);
  }
  if (!isDeepStrictEqual(team.edges, edges && edgeMap(edges))) d.emit('edges.changed', { edges });
}

export function deleteTeam(d: TeamDecision, dissolve: (d: TeamDecision) => void): void {
  if (isDefaultTeam(d.state)) throw new Refusal('invalid', 'The default team cannot be deleted.');
  stopTeam(d);
  dissolve(d);
  d.emit('team.deleted', { name: d.state.settings.name });
}
