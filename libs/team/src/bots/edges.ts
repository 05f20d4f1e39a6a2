import { edgeProblems, effectiveEdges, requireNoProblems } from '../roster/definition.js';
import type { Edge } from '../roster/events.js';
import { requireRealTeam } from '../roster/members.js';
import { setEdges } from '../roster/membership.js';
import { fold } from '../roster/names.js';
import type { TeamDecision } from '../team.js';
import type { BotInputs } from './events.js';

/** A change to one edge of a team that lists none makes it list them all. */
export function changeEdges(d: TeamDecision, change: BotInputs['edges_change.requested']): void {
  const team = d.state;
  requireRealTeam(team, 'edges');
  const names = [...team.members.values()].map(({ name }) => name);
  if ('edges' in change) {
    requireNoProblems(edgeProblems(names, change.edges ?? []));
    return setEdges(d, change.edges);
  }
  const edge = 'add' in change ? change.add : change.remove;
  requireNoProblems(edgeProblems(names, [edge]));
  if ('add' in change && !team.edges && !edge.label) return;
  const isOther = ({ from, to }: Edge): boolean => fold(from) !== fold(edge.from) || fold(to) !== fold(edge.to);
  setEdges(d, [...effectiveEdges(team).filter(isOther), ...('add' in change ? [edge] : [])]);
}
